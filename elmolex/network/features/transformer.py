"""A pretrained transformer's view of each word, standardised and made narrower."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Self

import torch
from torch import Tensor, nn

from elmolex.network.batch import Batch, Example, group_by_padded_size
from elmolex.network.features.base import Feature, shortened
from elmolex.network.pretrained import Passage, Pretrained
from elmolex.store.network_settings import TransformerFeatureSettings

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_REPORTS = 60
_LEAST_SPREAD = 0.01


class TransformerFeature(Feature):
    mean: Tensor
    spread: Tensor

    def __init__(self, settings: TransformerFeatureSettings, pretrained: Pretrained) -> None:
        super().__init__()
        self.settings, self.size, self.pretrained = settings, settings.size, pretrained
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
        for group in group_by_padded_size(sorted(examples, key=lambda e: len(e.words))):
            vectors = self._vectors(group).cpu().double()
            sums += torch.stack([vectors.sum(0), vectors.square().sum(0)])
            done += len(vectors)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                log.info("the transformer has read %d%% of the text", 100 * done // total)
                reported = time.monotonic()
        mean, squares = sums / total
        self.mean.copy_(mean)
        self.spread.copy_((squares - mean.square()).clamp(min=_LEAST_SPREAD**2).sqrt())

    def _vectors(self, examples: Sequence[Example]) -> Tensor:
        return self.pretrained.vectors(list(map(self._passage, examples))).to(self.mean.device)

    def _passage(self, example: Example) -> Passage:
        text, spans = "", []
        for word in example.words:
            form = shortened(word.form)
            spans.append((len(text), len(text) + len(form)))
            text += form + " " * (not self.settings.spacing or word.space_after)
        return Passage(text.rstrip(" "), tuple(spans))

    def embed(self, batch: Batch) -> Tensor:
        read = [example for example in batch.examples if not example.skimmed]
        if len(read) == len(batch.examples):
            return super().embed(batch)
        vectors = self.mean.new_zeros(len(batch.words), self.size)
        if not read:
            return vectors
        wanted = batch.tensor([not example.skimmed for example in batch.examples])
        places = wanted[batch.sentence_of_word].nonzero()[:, 0]
        return vectors.index_copy(0, places, super().embed(Batch(read, batch.device)))

    def arrays(self, batch: Batch) -> list[Tensor]:
        spaced = [batch.tensor([word.space_after for word in batch.words])] if self.gap else []
        return [self._vectors(batch.examples), *spaced]

    def forward(self, states: Tensor, spaced: Tensor | None = None) -> Tensor:
        standard = (states - self.mean) / self.spread
        dropped = nn.functional.dropout(standard, self.settings.dropout, self.training)
        vectors = self.projection(dropped).float()
        return vectors + self.gap(spaced) if self.gap else vectors
