"""Strings numbered for an embedding table or a softmax, and stored so as to give nothing away."""

from collections.abc import Iterable, Sequence
from itertools import repeat

from elmolex.formats.private import is_private
from elmolex.store.network import Entry, State

UNKNOWN = 0
_OF_LABELS = ("characters", "cues", "styles", "lexicon", "lexicon.analyses")
_HEADS_OF_TEXT = ("head.word", "head.lemma", "head.letter_cues")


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
        return list(map(self._numbers.get, items, repeat(UNKNOWN)))

    def known(self, items: Iterable[str]) -> list[int]:
        return list(filter(None, map(self._numbers.get, items)))


def tidied(state: State) -> State:
    """A copy that tells neither the order of the training text, nor what is private in it."""
    state = state.model_copy(deep=True)
    state.vocabularies = {name: tidy_items(name, one) for name, one in state.vocabularies.items()}
    lemmas, tree = state.lemmas, state.tree
    lemmas.dictionary = tidy_entries(lemmas.dictionary)
    lemmas.by_style = {style: tidy_entries(one) for style, one in sorted(lemmas.by_style.items())}
    if tree.stand_in and is_private(tree.stand_in):
        tree.stand_in, tree.reads_addresses = None, True
    return state


def tidy_items(vocabulary: str, items: Iterable[str]) -> list[str]:
    """Labels stay, though `noun.act` looks like an address. Tabs part the pieces of other items."""
    of_classes = vocabulary.startswith(("head.", "tags.")) and vocabulary not in _HEADS_OF_TEXT
    if of_classes or vocabulary in _OF_LABELS:
        return sorted(items)
    return sorted(item for item in items if not any(map(is_private, item.split("\t"))))


def tidy_entries(entries: Sequence[Entry]) -> list[Entry]:
    """The lemmas of one form and UPOS keep their order."""
    public = (entry for entry in entries if not any(map(is_private, entry)))
    return sorted(public, key=lambda entry: entry[:2])
