"""Sentences grouped for one pass through a network."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from elmolex.pipeline.neural.batch import Example as Example

PADDED_WORDS = 3000
CACHED_FORMS = 1 << 15


Reader = Callable[[list[str], "Batch"], Tensor]
"""Gives a vector to each of some forms, which come shortest first."""


class FormMemory:
    """The vectors of the forms met lately, for a network whose weights no longer change."""

    def __init__(self) -> None:
        self._vectors: dict[Reader, dict[str, np.ndarray]] = {}

    def vectors(self, read: Reader, forms: list[str], batch: "Batch") -> Tensor:
        # A full memory is replaced and not emptied, as another thread may be reading it.
        if len(known := self._vectors.setdefault(read, {})) > CACHED_FORMS:
            known = self._vectors[read] = {}
        if new := [form for form in forms if form not in known]:
            known.update(zip(new, read(new, batch).cpu().numpy(), strict=True))
        return torch.from_numpy(np.array([known[form] for form in forms])).to(batch.device)


class Forms:
    """The distinct forms of some sentences, shortest first, and the vectors made of them so far."""

    def __init__(self, examples: Sequence[Example], memory: FormMemory | None = None) -> None:
        self.memory = memory
        distinct = dict.fromkeys(word.form for example in examples for word in example.words)
        self.places = {form: place for place, form in enumerate(sorted(distinct, key=len))}
        self.vectors: dict[object, Tensor] = {}


class Batch:
    """Values are flat, `[words, ...]`, except where a layer needs `[sentences, longest, ...]`."""

    def __init__(
        self, examples: Sequence[Example], device: torch.device, forms: Forms | None = None
    ) -> None:
        """Batches may share `forms` as long as the weights stay the same."""
        self.examples = examples
        self._forms = forms
        self.device = device
        self.words = [word for example in examples for word in example.words]
        self.lengths = [len(example.words) for example in examples]
        # On a GPU, `nonzero` would wait for all the work before it.
        lengths, steps = np.array(self.lengths)[:, None], np.arange(max(self.lengths))
        mask = steps < lengths
        self.mask = self.tensor(mask).bool()
        self._places = self.tensor(np.flatnonzero(mask))
        self.sentence_of_word, self.position = map(self.tensor, mask.nonzero())
        starts = np.arange(len(examples))[:, None] * len(steps)
        self._mirror = self.tensor((starts + np.where(mask, lengths - 1 - steps, steps)).flatten())

    def tensor(self, indices: ArrayLike) -> Tensor:
        # NumPy reads a list several times as fast as torch does.
        return torch.from_numpy(np.array(indices, dtype=np.int64)).to(
            self.device, non_blocking=True
        )

    def by_form(self, read: Reader) -> Tensor:
        """Each word's vector, with every distinct form given to `read` only once."""
        forms = self._forms or Forms(self.examples)
        if read not in forms.vectors:
            recall = partial(forms.memory.vectors, read) if forms.memory else read
            forms.vectors[read] = recall(list(forms.places), self)
        places = self.tensor([forms.places[word.form] for word in self.words])
        return forms.vectors[read].index_select(0, places)

    def bags(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The input and offsets of an `EmbeddingBag`."""
        offsets = list(accumulate(map(len, rows[:-1]), initial=0))
        return self.tensor(list(chain.from_iterable(rows))), self.tensor(offsets)

    def ragged(self, rows: Sequence[list[int]], padding: int) -> Tensor:
        width = max(1, *map(len, rows))
        return self.tensor([row + [padding] * (width - len(row)) for row in rows])

    def pad(self, flat: Tensor) -> Tensor:
        padded = flat.new_zeros(self.mask.numel(), flat.shape[1]).index_copy(0, self._places, flat)
        return padded.view(*self.mask.shape, -1)

    def flatten(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._places)

    def reverse(self, padded: Tensor) -> Tensor:
        """Reverse each sentence and leave its padding at the end, where it cannot leak."""
        return padded.flatten(0, 1).index_select(0, self._mirror).view_as(padded)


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
