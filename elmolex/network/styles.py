"""Treebank embeddings (Stymne et al. 2018), so that a network keeps conventions apart."""

import torch
from torch import Tensor, nn

from elmolex.network.batch import Batch
from elmolex.network.vocabulary import Vocabularies, Vocabulary, with_row_names

STYLES = "styles"
"""The vocabulary of the treebanks after the first, which has number 0."""


class StyleEmbedding(nn.Module):
    """It is added to the encoder's input, so a trained network can gain one and keep its shape."""

    def __init__(self, vocabulary: Vocabulary, size: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.vectors = nn.Parameter(torch.zeros(len(vocabulary), size))
        with_row_names(self, vocabulary.rows)

    @classmethod
    def if_needed(cls, vocabularies: Vocabularies, size: int) -> "StyleEmbedding | None":
        if STYLES not in vocabularies.stored and not any(e.style for e in vocabularies.examples):
            return None
        return cls(vocabularies.get(STYLES, lambda example: filter(None, [example.style])), size)

    def numbers(self, batch: Batch) -> Tensor:
        return batch.tensor(self.vocabulary.numbers(example.style for example in batch.examples))

    def forward(self, styles: Tensor) -> Tensor:
        """`[sentences, 1, size]`"""
        return self.vectors.index_select(0, styles)[:, None]
