"""Strings numbered for an embedding table or a softmax."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from torch import nn

from elmolex.formats.private import is_private
from elmolex.network.batch import Example

UNKNOWN = 0
_OF_TEXT = (
    "word", "ngrams", "head.word", "head.letter_cues", "head.lemma", "head.dictionary",
    "head.dictionary_by_style", "head.stand_in",
)  # fmt: skip
"""The vocabularies that hold pieces of the training text, with tabs between an item's parts."""
_Layer = TypeVar("_Layer", bound=nn.Module)


class Vocabulary:
    """Numbers start at 1. No string is reserved, so `<unk>` and `_` are ordinary words."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items = items
        self._numbers = {item: number for number, item in enumerate(items, 1)}

    def __len__(self) -> int:
        return len(self.items) + 1

    @property
    def rows(self) -> list[str | None]:
        """What each number stands for."""
        return [None, *self.items]

    def numbers(self, items: Iterable[str]) -> list[int]:
        return [self._numbers.get(item, UNKNOWN) for item in items]

    def known(self, items: Iterable[str]) -> list[int]:
        return list(filter(None, map(self._numbers.get, items)))


class Vocabularies:
    """A network's vocabularies: the stored ones, extended by what the training examples hold."""

    def __init__(self, stored: dict[str, list[str]], examples: Sequence[Example] = ()) -> None:
        self.stored = tidied(stored) if examples else stored
        self.examples = examples

    def get(
        self,
        name: str,
        items_of: Callable[[Example], Iterable[str]],
        min_count: int = 1,
        limit: int | None = None,
    ) -> Vocabulary:
        """`limit` is on the new items, of which the commonest are taken."""
        if self.examples:
            counts = Counter(item for example in self.examples for item in items_of(example))
            new = _tidy(name, (item for item, n in counts.items() if n >= min_count))
            new.sort(key=counts.__getitem__, reverse=True)
            self.stored[name] = sorted({*self.stored.get(name, ()), *new[:limit]})
        return Vocabulary(self.stored[name])

    def column(self, name: str, column: str) -> Vocabulary:
        return self.get(name, lambda example: (getattr(word, column) for word in example.words))


def tidied(stored: dict[str, list[str]]) -> dict[str, list[str]]:
    """Vocabularies that tell neither the order of the training text, nor what is private in it."""
    return {name: _tidy(name, items) for name, items in stored.items()}


def _tidy(name: str, items: Iterable[str]) -> list[str]:
    if name == "head.dictionary":
        # Of several lemmas for one form and UPOS, the first counts.
        items = {entry.rpartition("\t")[0]: entry for entry in reversed(list(items))}.values()
    if name in _OF_TEXT:
        items = (item for item in items if not any(map(is_private, item.split("\t"))))
    return sorted(items)


def with_row_names(layer: _Layer, names: Iterable[Hashable]) -> _Layer:
    """Note what each row of a layer's weights is for, so that it can follow its item."""
    vars(layer)["row_names"] = list(names)
    return layer


def row_names(layer: nn.Module) -> list[Hashable]:
    return vars(layer).get("row_names", [])


def lower_forms(example: Example) -> list[str]:
    return [word.form.lower() for word in example.words]
