"""A learned mix of the layers of a frozen language model (equation 6)."""

from typing import TYPE_CHECKING, Self

import torch
from torch import Tensor, nn

from elmolex.network.batch import Batch
from elmolex.network.features.base import Feature

if TYPE_CHECKING:
    from elmolex.network.network import Network


class ElmoFeature(Feature):
    def __init__(self, language_model: "Network") -> None:
        super().__init__()
        self.language_model = language_model.requires_grad_(False).eval()
        self.size = language_model.encoder.size
        self.layer_weights = nn.Parameter(torch.zeros(len(language_model.encoder.layers) + 1))
        self.scale = nn.Parameter(torch.ones(1))

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        return self

    def arrays(self, batch: Batch) -> list[Tensor]:
        """The language model's word vectors, and the states of each of its layers."""
        words = self.language_model.features["word"].embed(batch)
        return [words, *map(batch.flatten, self.language_model.encode(batch))]

    def forward(self, *layers: Tensor) -> Tensor:
        return self.scale * (torch.stack(layers, dim=2) @ self.layer_weights.softmax(0))
