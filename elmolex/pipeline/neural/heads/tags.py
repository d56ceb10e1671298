"""One class for each word, such as its UPOS, XPOS or FEATS."""

from collections.abc import Sequence
from itertools import chain, compress
from typing import ClassVar

from elmolex.formats.cells import annotated
from elmolex.formats.private import is_private
from elmolex.formats.sentence import Row, split_items
from elmolex.pipeline.neural.batch import Array, Arrays, Batch, Example, integers
from elmolex.pipeline.neural.ensemble import Scores
from elmolex.pipeline.neural.parts import Head, Request, Setup, register_head
from elmolex.store.network_settings import ClassifierSettings, TagHeadSettings


class Classifier(Head):
    """A head of this kind only has to say what a word's class is."""

    Settings: ClassVar[type[ClassifierSettings]] = ClassifierSettings
    most_classes: ClassVar[int | None] = None

    def __init__(self, name: str, settings: ClassifierSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary(f"head.{name}", self._classes, limit=self.most_classes)
        self.classes = self.vocabulary.items or ["_"]

    def class_of(self, word: Row) -> str:
        """An empty string if the word is not annotated for it."""
        raise NotImplementedError

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        """A private word's class may be a piece of it, which a model must not hold."""
        classes = ((word.form, self.class_of(word)) for word in words)
        return [bool(one) and not (is_private(form) and is_private(one)) for form, one in classes]

    def write(self, word: Row, value: str) -> None:
        """By default, into MISC under the head's name."""
        word.set_misc(self.name, value)

    def pieces(self) -> list[list[str]] | None:
        """Of each class, if classes are to share the weights of their pieces."""
        return None

    def _classes(self, example: Example) -> list[str]:
        return list(map(self.class_of, compress(example.words, self.has_gold(example.words))))

    def targets(self, batch: Batch) -> Arrays:
        """-1 where there is nothing to learn."""
        # No class is called "".
        known = chain.from_iterable(self.has_gold(example.words) for example in batch.examples)
        classes = (self.class_of(word) if next(known) else "" for word in batch.words)
        return {"classes": integers(self.vocabulary.numbers(classes)) - 1}

    def _best(self, batch: Batch, scores: Scores) -> Array:
        return scores.values.argmax(1)

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        for word, best in zip(batch.words, self._best(batch, scores).tolist(), strict=True):
            self.write(word, self.classes[best])

    def dev_score(self, batch: Batch, scores: Scores) -> float:
        return float((self._best(batch, scores) == self.targets(batch)["classes"]).sum())


@register_head("tags")
class TagHead(Classifier):
    """Its name is that of its column."""

    Settings = TagHeadSettings
    turn = 0

    def __init__(self, name: str, settings: TagHeadSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self._blank_styles = setup.state.blank_styles.get(name, ())

    @classmethod
    def build(cls, name: str, settings: TagHeadSettings, setup: Setup) -> Sequence[Head]:
        return [cls(column, settings, setup) for column in dict.fromkeys(settings.columns)]

    @property
    def metric(self) -> str:
        return self.name.upper()

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return annotated(words, self.name)

    def class_of(self, word: Row) -> str:
        return getattr(word, self.name)

    def pieces(self) -> list[list[str]] | None:
        factored = self.settings.factored and self.name != "upos"
        return list(map(self._pieces_of, self.classes)) if factored else None

    def _pieces_of(self, tag: str) -> list[str]:
        """Features, or else the letters of a positional tag."""
        if self.name == "feats" or "|" in tag:
            return split_items(tag)
        return [f"{place} {letter}" for place, letter in enumerate(tag) if letter != "-"]

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        best, column = iter(self._best(batch, scores).tolist()), self.name
        for example in batch.examples:
            is_blank = example.style in self._blank_styles
            for word, number in zip(example.words, best, strict=False):
                setattr(word, column, "_" if is_blank else self.classes[number])
