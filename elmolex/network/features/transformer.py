"""A pretrained transformer's view of each word, standardised and made narrower."""

import logging
import time
from collections.abc import Callable, Sequence
from random import Random
from typing import Self, cast

import torch
from torch import Tensor, nn

from elmolex.network.modules import FeatureModule, module_of
from elmolex.network.pretrained import Pretrained
from elmolex.pipeline.neural.batch import Example, group_by_padded_size
from elmolex.pipeline.neural.features.context import TransformerStates

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_REPORTS = 60
_LEAST_SPREAD = 0.01
_WORDS_AT_ONCE = 800


@module_of(TransformerStates)
class TransformerModule(FeatureModule):
    spells = True
    mean: Tensor
    spread: Tensor

    def __init__(self, feature: TransformerStates) -> None:
        settings, pretrained = feature.settings, cast(Pretrained, feature.encoder)
        super().__init__(settings.size)
        self.settings, self.pretrained, self._states = settings, pretrained, feature.states
        self.register_buffer("mean", torch.zeros(pretrained.size))
        self.register_buffer("spread", torch.ones(pretrained.size))
        self.projection = nn.Linear(pretrained.size, settings.size)
        self.gap = nn.Embedding(2, settings.size) if settings.spacing else None
        tuned = pretrained.layer_weights() if settings.fine_tune else []
        self.tuned = nn.ParameterList(weight.requires_grad_() for weight in tuned)

    def train(self, mode: bool = True) -> Self:
        self.pretrained.module.train(mode and self.settings.fine_tune)
        return super().train(mode)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """A fine-tuned transformer moves as a whole, though only its layers are parameters here."""
        if self.settings.fine_tune:
            self.pretrained.module._apply(fn)
        return super()._apply(fn, recurse)

    @torch.no_grad()
    def calibrate(self, examples: Sequence[Example]) -> None:
        """Measure each dimension: a few are a hundred times the rest. This also fills the cache."""
        sums, done, reported = torch.zeros(2, len(self.mean)).double(), 0, time.monotonic()
        total = sum(len(example.words) for example in examples)
        by_length = sorted(examples, key=lambda example: len(example.words))
        groups = list(group_by_padded_size(by_length, max_words=_WORDS_AT_ONCE))
        # Each in its own order, jobs that run side by side share the work through the cache.
        for group in Random(torch.initial_seed()).sample(groups, len(groups)):
            vectors = self._states(group).cpu().double()
            sums += torch.stack([vectors.sum(0), vectors.square().sum(0)])
            done += len(vectors)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                log.info("the transformer has read %d%% of the text", 100 * done // total)
                reported = time.monotonic()
        mean, squares = sums / total
        self.mean.copy_(mean)
        self.spread.copy_((squares - mean.square()).clamp(min=_LEAST_SPREAD**2).sqrt())

    def forward(
        self,
        states: Tensor | None = None,
        spaced: Tensor | None = None,
        is_read: Tensor | None = None,
    ) -> Tensor:
        """With `is_read`, only some words have states, and the rest get zeros."""
        if is_read is None:
            return self._project(states, spaced)
        vectors = self.mean.new_zeros(len(is_read), self.size)
        if states is None:
            return vectors
        return vectors.index_copy(0, is_read.nonzero()[:, 0], self._project(states, spaced))

    def _project(self, states: Tensor | None, spaced: Tensor | None) -> Tensor:
        assert states is not None
        standard = (states - self.mean) / self.spread
        dropped = nn.functional.dropout(standard, self.settings.dropout, self.training)
        vectors = self.projection(dropped).float()
        return vectors + self.gap(spaced) if self.gap else vectors
