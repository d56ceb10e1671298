"""For a segmenter: convolutions over one unit's characters, which say what each becomes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import cast

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, pad

from elmolex.formats.private import is_locator
from elmolex.network.batch import CACHED_FORMS, Batch, Example
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.segmentation.edits import KEEP
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.units import Unit, lower

LONGEST_EDITED = 60
_DILATIONS = (1, 2, 1)
_CUE_DROPOUT, _DROPOUT = 0.15, 0.2
_INITIAL_SPREAD = 0.1


class EditScorer(nn.Module):
    def __init__(self, input_size: int, size: int, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.edits = vocabularies.get("head.edits", _edits)
        self.cues = vocabularies.get("head.letter_cues", _letter_cues, min_count=2)
        self._numbers = lru_cache(CACHED_FORMS // 4)(self._numbers_of)
        self.embedding = nn.EmbeddingBag(len(self.cues), size, mode="sum")
        with_row_names(self.embedding, self.cues.rows)
        nn.init.normal_(self.embedding.weight, std=_INITIAL_SPREAD)
        self.context = nn.Linear(input_size, size)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in _DILATIONS)
        self.summary = nn.Linear(size, size)
        self.output = with_row_names(nn.Linear(size, len(self.edits.items)), self.edits.items)

    def _numbers_of(self, evidence: Evidence, key: str) -> list[list[int]]:
        return list(map(self.cues.known, evidence.letter_cues(key)))

    def scores(self, units: Sequence[Unit], states: Tensor, batch: Batch) -> Tensor:
        """`[characters, edits]`, for the characters of one unit after another."""
        rows = [row for u in units for row in self._numbers(u.evidence, lower(u.form))]
        return self(*batch.bags(rows), np.array([len(unit.form) for unit in units]), states, batch)

    def forward(
        self, cues: Tensor, offsets: Tensor, lengths: np.ndarray, states: Tensor, batch: Batch
    ) -> Tensor:
        kept = dropout(self.embedding.weight.new_ones(len(cues)), _CUE_DROPOUT, self.training)
        letters = self.embedding(cues, offsets, kept)
        unit_of = batch.tensor(np.repeat(np.arange(len(lengths)), lengths))
        letters = letters + self.context(states).index_select(0, unit_of)
        for layer, dilation in zip(self.layers, _DILATIONS, strict=True):
            windows = batch.tensor(_neighbours(lengths, dilation))
            read = pad(letters, (0, 0, 0, 1)).index_select(0, windows).view(len(letters), -1)
            if layer is self.layers[-1]:
                # A change at one end of a word can follow from a clitic at the other.
                sums = letters.new_zeros(len(lengths), letters.shape[1]).index_add(
                    0, unit_of, letters
                )
                whole = self.summary(sums / batch.tensor(lengths)[:, None]).index_select(0, unit_of)
                letters = letters + (layer(read) + whole).relu()
            else:
                letters = letters + layer(read).relu()
        return self.output(dropout(letters, _DROPOUT, self.training)).float()

    def loss(self, units: Sequence[Unit], states: Tensor, batch: Batch) -> Tensor:
        edits = (edit for unit in units for edit in unit.edits or (KEEP,) * len(unit.form))
        gold = batch.tensor(self.edits.numbers(edits)) - 1
        return cross_entropy(self.scores(units, states, batch), gold, reduction="sum")


def _neighbours(lengths: np.ndarray, distance: int) -> np.ndarray:
    """Each character's place, between those so far off in its unit; or else one past the last."""
    ends = np.repeat(lengths.cumsum(), lengths)[:, None]
    places = np.arange(len(ends))[:, None] + (-distance, 0, distance)
    inside = (places >= ends - np.repeat(lengths, lengths)[:, None]) & (places < ends)
    return np.where(inside, places, len(ends)).flatten()


def _edits(example: Example) -> Iterator[str]:
    yield KEEP
    yield from (edit for unit in cast(list[Unit], example.words) for edit in unit.edits)


def _letter_cues(example: Example) -> Iterator[str]:
    for unit in cast(list[Unit], example.words):
        if unit.edits and unit.evidence and not is_locator(unit.form):
            yield from (cue for cues in unit.evidence.letter_cues(lower(unit.form)) for cue in cues)
