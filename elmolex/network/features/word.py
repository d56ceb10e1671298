"""Learned vectors for frequent words; pretrained ones, unchanged, for the rest (section 2.5)."""

import torch
from torch import Tensor, nn

from elmolex.corpus.vectors import Vectors
from elmolex.network.batch import Batch
from elmolex.network.features.base import Feature
from elmolex.network.settings import WordSettings
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, lower_forms

_INITIAL_SPREAD = 0.1


class WordFeature(Feature):
    def __init__(
        self, settings: WordSettings, vocabularies: Vocabularies, vectors: Vectors | None
    ) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get("word", lower_forms, settings.min_count)
        self.vectors = vectors
        self.dropout = settings.dropout
        width = vectors.size if vectors else self.size
        self.embedding = nn.Embedding(len(self.vocabulary), width)
        self.resize = nn.Identity() if width == self.size else nn.Linear(width, self.size)
        with torch.no_grad():
            table = self.embedding.weight.normal_(std=_INITIAL_SPREAD)
            table.copy_(self._pretrained(table, dict(enumerate(self.vocabulary.items, 1))))

    def forward(self, batch: Batch) -> Tensor:
        numbers = self.vocabulary.numbers(word.form.lower() for word in batch.words)
        if self.training and self.dropout:
            dropped = torch.rand(len(numbers)) < self.dropout
            numbers = torch.tensor(numbers).masked_fill(dropped, UNKNOWN).tolist()
        unknown = {i: batch.words[i].form for i, n in enumerate(numbers) if n == UNKNOWN}
        return self.resize(self._pretrained(self.embedding(batch.tensor(numbers)), unknown))

    def _pretrained(self, table: Tensor, forms: dict[int, str]) -> Tensor:
        """`table`, with the given rows replaced by their forms' vectors where those exist."""
        if not self.vectors:
            return table
        found = {
            i: row for i, form in forms.items() if (row := self.vectors.find(form)) is not None
        }
        places = torch.tensor(list(found), dtype=torch.long, device=table.device)
        values = torch.from_numpy(self.vectors.table[list(found.values())])
        return table.index_copy(0, places, values.to(table))
