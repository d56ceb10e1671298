"""What the lexicon says of a word (sections 2.3 and 2.6). A word without hits gets zeros."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from elmolex.formats.sentence import UPOS_TAGS
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import CACHED_FORMS, Arrays, Batch, Example, bags, padded
from elmolex.pipeline.neural.parts import Feature, Setup, register_feature
from elmolex.pipeline.neural.vocabulary import Vocabulary
from elmolex.store.network_settings import LexiconSettings


@register_feature("lexicon")
class LexiconFeature(Feature):
    Settings = LexiconSettings
    vocabulary: Vocabulary

    @classmethod
    def build(cls, name: str, settings: LexiconSettings, setup: Setup) -> Sequence[Feature]:
        kinds = {"attention": LexiconHits, "analyses": LexiconAnalyses}
        return [kinds.get(settings.kind, LexiconTags)(name, settings, setup)]


class LexiconHits(LexiconFeature):
    """Every `Feature=Value` of the entries with the word's form and UPOS."""

    def __init__(self, name: str, settings: LexiconSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary(
            "lexicon", lambda example: (item for hits in _features(example) for item in hits)
        )

    def encode(self, batch: Batch) -> Arrays:
        hits = (hits for example in batch.examples for hits in _features(example))
        return {"numbers": padded(list(map(self.vocabulary.numbers, hits)))}


def _features(example: Example) -> list[list[str]]:
    return [example.lexicon.features(word.form, word.upos) for word in example.words]


class LexiconTags(LexiconFeature):
    """The UPOS tags that the lexicon allows."""

    vocabulary = Vocabulary(UPOS_TAGS)

    def encode(self, batch: Batch) -> Arrays:
        tags = (one.lexicon.tags(word.form) for one in batch.examples for word in one.words)
        return {"allowed": padded(list(map(self.vocabulary.numbers, tags)))}


class LexiconAnalyses(LexiconFeature):
    """Every tag, and every feature of a tag, that the lexicon allows for the form."""

    def __init__(self, name: str, settings: LexiconSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary("lexicon.analyses", _possibilities, min_count=3)
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)

    def _numbers_of(self, lexicon: Lexicon, form: str) -> list[int]:
        return self.vocabulary.known(lexicon.possibilities(form))

    def encode(self, batch: Batch) -> Arrays:
        return bags([self._numbers(e.lexicon, w.form) for e in batch.examples for w in e.words])


def _possibilities(example: Example) -> Iterator[str]:
    return (item for word in example.words for item in example.lexicon.possibilities(word.form))
