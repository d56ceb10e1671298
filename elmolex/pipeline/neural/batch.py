"""Sentences grouped for one pass through a network, and ways to lay them out as arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from elmolex.formats.sentence import Row
from elmolex.formats.styles import OWN_STYLE
from elmolex.lexicon.lexicon import Lexicon

PADDED_WORDS = 3000
CACHED_FORMS = 1 << 15
Array = NDArray[Any]
Arrays = dict[str, Array]
_Value = TypeVar("_Value")


class Example(NamedTuple):
    """A sentence carries its lexicon because a transfer model mixes languages."""

    words: Sequence[Row]
    lexicon: Lexicon
    skimmed: bool = False
    """Read without the transformer."""
    style: str = OWN_STYLE
    is_gold: bool = True
    """Otherwise a teacher has labelled it."""


class Batch:
    """Values are flat, `[words, ...]`, except where a layer needs `[sentences, longest, ...]`."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.words = [word for example in examples for word in example.words]
        self.lengths = [len(example.words) for example in examples]

    @cached_property
    def layout(self) -> Arrays:
        """What a network needs to go between the two shapes, and to reverse each sentence."""
        return _lone_layout(*self.lengths) if len(self.lengths) == 1 else _layout(*self.lengths)


def _layout(*sizes: int) -> Arrays:
    lengths, steps = integers(sizes)[:, None], np.arange(max(sizes))
    mask = steps < lengths
    places = np.flatnonzero(mask)
    starts = np.arange(len(lengths))[:, None] * len(steps)
    return {
        "mask": mask,
        "places": places,
        "sentence_of_word": places // len(steps),
        "position": places % len(steps),
        "mirror": (starts + np.where(mask, lengths - 1 - steps, steps)).flatten(),
    }


_lone_layout = lru_cache(64)(_layout)


def distinct_forms(examples: Iterable[Example]) -> dict[str, int]:
    """Each form with its place among them, shortest first."""
    distinct = dict.fromkeys(word.form for example in examples for word in example.words)
    return {form: place for place, form in enumerate(sorted(distinct, key=len))}


def integers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.int64)


def bags(rows: Sequence[Sequence[int]]) -> Arrays:
    """The input of an `EmbeddingBag`."""
    sizes = integers(map(len, rows))
    return {"items": integers(chain.from_iterable(rows)), "offsets": sizes.cumsum() - sizes}


def padded(rows: Sequence[Sequence[int]]) -> Array:
    """With zeros."""
    sizes = integers(map(len, rows))
    table = np.zeros((len(rows), sizes.max(initial=1)), np.int64)
    table[np.arange(table.shape[1]) < sizes[:, None]] = integers(chain.from_iterable(rows))
    return table


def under(prefix: str, arrays: Mapping[str, _Value]) -> dict[str, _Value]:
    """A graph's inputs and outputs are flat, so each part's have its name in front."""
    return {f"{prefix}.{name}": one for name, one in arrays.items()}


def within(prefix: str, arrays: Mapping[str, _Value]) -> dict[str, _Value]:
    """The reverse of `under`."""
    start = f"{prefix}."
    return {name[len(start) :]: one for name, one in arrays.items() if name.startswith(start)}


def group_by_padded_size(
    examples: Sequence[Example], max_sentences: int = PADDED_WORDS, max_words: int = PADDED_WORDS
) -> Iterator[list[Example]]:
    """Cut examples, given roughly by rising length, so that a long one inflates no batch."""
    group: list[Example] = []
    longest = 0
    for example in examples:
        longest = max(longest, len(example.words))
        if group and (len(group) == max_sentences or longest * (len(group) + 1) > max_words):
            yield group
            group, longest = [], len(example.words)
        group.append(example)
    if group:
        yield group
