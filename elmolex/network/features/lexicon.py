"""The lexicon's features of the ELMoLex paper (sections 2.3 and 2.6)."""

import torch
from torch import Tensor, nn

from elmolex.network.modules import FeatureModule, module_of, with_row_names
from elmolex.pipeline.neural.features.lexicon import LexiconHits, LexiconTags
from elmolex.pipeline.neural.vocabulary import UNKNOWN


@module_of(LexiconHits)
class LexiconAttention(FeatureModule):
    """Equation 7: a softmax-weighted sum over the hits."""

    spells = True

    def __init__(self, feature: LexiconHits) -> None:
        super().__init__(feature.settings.size)
        count = len(feature.vocabulary)
        self.embedding = nn.Embedding(count, self.size, UNKNOWN)
        self.relevance = nn.Embedding.from_pretrained(torch.zeros(count, 1), False)
        for layer in (self.embedding, self.relevance):
            with_row_names(layer, feature.vocabulary.rows)

    def forward(self, numbers: Tensor) -> Tensor:
        relevance = self.relevance(numbers)
        excluded = (numbers == UNKNOWN)[..., None]
        weights = relevance.masked_fill(excluded, torch.finfo(relevance.dtype).min).softmax(1)
        return (weights * self.embedding(numbers)).sum(1)


@module_of(LexiconTags)
class AllowedTags(FeatureModule):
    """N-hot, or the mean of their embeddings."""

    spells = True

    def __init__(self, feature: LexiconTags) -> None:
        count, embedded = len(feature.vocabulary.items), feature.settings.kind == "embedded"
        super().__init__(feature.settings.size if embedded else count)
        self.count = count
        self.table = nn.Parameter(torch.randn(count, self.size) / 2) if embedded else None

    def forward(self, allowed: Tensor) -> Tensor:
        blank = allowed.new_zeros(allowed.shape[0], self.count + 1, dtype=torch.float32)
        n_hot = blank.scatter(1, allowed, 1)[:, 1:]
        if self.table is None:
            return n_hot
        return n_hot / n_hot.sum(1, keepdim=True).clamp(min=1) @ self.table
