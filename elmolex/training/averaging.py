"""A moving average of the weights, which scores like the end of a much longer schedule."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor


class WeightAverage:
    def __init__(self, weights: Sequence[Tensor], decay: float) -> None:
        """A `decay` of 0 keeps no average, and leaves the weights as they are."""
        self._pairs = [(weight, weight.detach().clone()) for weight in weights] if decay else []
        self._decay = decay
        self.updates = 0

    @property
    def averages(self) -> dict[str, Tensor]:
        return {str(index): average for index, (_, average) in enumerate(self._pairs)}

    @torch.no_grad()
    def update(self) -> None:
        self.updates += 1
        # Early on the memory is short, so that the random start is soon forgotten.
        decay = min(self._decay, self.updates / (self.updates + 9))
        for weight, average in self._pairs:
            average.lerp_(weight, 1 - decay)

    def restart(self) -> None:
        for weight, average in self._pairs:
            average.copy_(weight.detach())

    @contextmanager
    def applied(self) -> Iterator[None]:
        self._swap()
        yield
        self._swap()

    def _swap(self) -> None:
        for weight, average in self._pairs:
            weight.data, average.data = average.data, weight.data
