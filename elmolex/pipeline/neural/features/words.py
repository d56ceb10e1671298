"""A word's number among the frequent words (section 2.5), and those of its tags (equation 2)."""

from collections.abc import Iterable, Sequence

import numpy as np

from elmolex.pipeline.neural.batch import Arrays, Batch, Example, integers
from elmolex.pipeline.neural.parts import Feature, FormFeature, Setup, register_feature
from elmolex.pipeline.neural.vocabulary import UNKNOWN
from elmolex.store.network_settings import TagSettings, WordSettings


@register_feature("word")
class Word(FormFeature):
    """Frequent words have learned vectors. The rest take pretrained ones, unchanged."""

    Settings = WordSettings

    def __init__(self, name: str, settings: WordSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary("word", lower_forms, settings.min_count)
        self.vectors = setup.vectors

    def encode_forms(self, forms: Sequence[str], all_pretrained: bool = False) -> Arrays:
        numbers = self.vocabulary.numbers(map(str.lower, forms))
        places = (place for place, one in enumerate(numbers) if all_pretrained or one == UNKNOWN)
        return {"words": integers(numbers)} | self.pretrained((at, forms[at]) for at in places)

    def encode(self, batch: Batch) -> Arrays:
        return self.encode_forms([word.form for word in batch.words])

    def encode_for_training(self, batch: Batch) -> Arrays:
        """Dropout may make any word an unknown one."""
        return self.encode_forms([word.form for word in batch.words], bool(self.settings.dropout))

    def pretrained(self, forms: Iterable[tuple[int, str]]) -> Arrays:
        """The places of those forms that have a vector, and their vectors."""
        if not self.vectors:
            return {}
        find = self.vectors.find
        found = {place: row for place, form in forms if (row := find(form)) is not None}
        vectors = self.vectors.table[list(found.values())].astype(np.float32)
        return {"places": integers(found), "pretrained": vectors}


def lower_forms(example: Example) -> list[str]:
    return [word.form.lower() for word in example.words]


@register_feature("tags")
class Tags(Feature):
    Settings = TagSettings

    def __init__(self, name: str, settings: TagSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabularies = {c: setup.column(f"tags.{c}", c) for c in settings.columns}

    def encode(self, batch: Batch) -> Arrays:
        return {
            column: integers(vocabulary.numbers(getattr(word, column) for word in batch.words))
            for column, vocabulary in self.vocabularies.items()
        }
