"""Learned vectors for frequent words; pretrained ones, unchanged, for the rest (section 2.5)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from elmolex.lexicon.vectors import Vectors
from elmolex.network.batch import Batch
from elmolex.network.features.base import Feature
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, lower_forms, with_row_names
from elmolex.store.network_settings import WordSettings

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
        with_row_names(self.embedding, self.vocabulary.rows)
        self.resize = nn.Identity() if width == self.size else nn.Linear(width, self.size)
        with torch.no_grad():
            table = self.embedding.weight.normal_(std=_INITIAL_SPREAD)
            if vectors:
                table.index_copy_(0, *_pretrained(vectors, enumerate(self.vocabulary.items, 1)))

    def arrays(self, batch: Batch) -> list[Tensor]:
        numbers = self.vocabulary.numbers([word.form.lower() for word in batch.words])
        if self.training and self.dropout:
            dropped = torch.rand(len(numbers)) < self.dropout
            numbers = torch.tensor(numbers).masked_fill(dropped, UNKNOWN).tolist()
        if not self.vectors:
            return [batch.tensor(numbers)]
        unknown = ((i, batch.words[i].form) for i, n in enumerate(numbers) if n == UNKNOWN)
        places, vectors = _pretrained(self.vectors, unknown)
        return [batch.tensor(numbers), places.to(batch.device), vectors.to(batch.device)]

    def forward(
        self, words: Tensor, places: Tensor | None = None, pretrained: Tensor | None = None
    ) -> Tensor:
        """The words at `places` have no vector of their own, and take the `pretrained` ones."""
        embedded = self.embedding(words)
        if places is not None and pretrained is not None:
            embedded = embedded.index_copy(0, places, pretrained)
        return self.resize(embedded)


def _pretrained(vectors: Vectors, forms: Iterable[tuple[int, str]]) -> tuple[Tensor, Tensor]:
    """The places of those forms that have a vector, and their vectors."""
    found = {place: row for place, form in forms if (row := vectors.find(form)) is not None}
    places = torch.tensor(list(found), dtype=torch.long)
    return places, torch.from_numpy(vectors.table[list(found.values())]).float()
