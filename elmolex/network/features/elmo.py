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

    def forward(self, batch: Batch) -> Tensor:
        words = self.language_model.features["word"](batch)
        states = [batch.flatten(layer) for layer in self.language_model.encode(batch)]
        return self.scale * (torch.stack([words, *states], dim=2) @ self.layer_weights.softmax(0))
