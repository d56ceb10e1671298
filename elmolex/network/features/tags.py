"""The sum of the embeddings of a word's tags (equation 2)."""

import torch
from torch import Tensor, nn

from elmolex.network.batch import Batch
from elmolex.network.features.base import Feature
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, with_row_names
from elmolex.store.network_settings import TagSettings


class TagFeature(Feature):
    def __init__(self, settings: TagSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabularies = {c: vocabularies.column(f"tags.{c}", c) for c in settings.columns}
        self.embeddings = nn.ModuleDict()
        for column, vocabulary in self.vocabularies.items():
            self.embeddings[column] = embedding = nn.Embedding(len(vocabulary), self.size, UNKNOWN)
            with_row_names(embedding, vocabulary.rows)
            if column != "upos":
                # A fine tag starts as no correction to its UPOS, so a rare one adds no noise.
                nn.init.zeros_(embedding.weight)

    def arrays(self, batch: Batch) -> list[Tensor]:
        return [
            batch.tensor(vocabulary.numbers(getattr(word, column) for word in batch.words))
            for column, vocabulary in self.vocabularies.items()
        ]

    def forward(self, *columns: Tensor) -> Tensor:
        pairs = zip(self.embeddings.values(), columns, strict=True)
        return torch.stack([embedding(tags) for embedding, tags in pairs]).sum(0)
