from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor, nn

from elmolex.formats.sentence import Row
from elmolex.network.batch import Batch

Prediction = dict[str, list[str]]
"""A value per word for each CoNLL-U column."""


class Companion(NamedTuple):
    """The same head of a second network. The two learn apart, and predict together."""

    head: Any
    width: int
    """Of its states, which follow the first network's in prediction."""
    share: float

    def split(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return states[:, : -self.width], states[:, -self.width :]

    def blend(self, own: Tensor, other: Tensor) -> Tensor:
        # `lerp` would make NaN of scores that are both minus infinity.
        return (own * (1 - self.share)).add_(other, alpha=self.share)


class Head(nn.Module):
    metric: str
    companion: Companion | None = None
    reads = "last"
    """Which states the head is given; see `TagHeadSettings.layer`."""

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        """Which words of a sentence are annotated for it. The loss and dev score skip the rest."""
        return [True] * len(words)

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        """Summed over the batch's words."""
        raise NotImplementedError

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        return {}

    def dev_score(self, states: Tensor, batch: Batch) -> float:
        """What model selection maximises, summed over the batch's words."""
        raise NotImplementedError

    def figure(self, mean_score: float) -> float:
        """The value to report under the name `metric`."""
        return 100 * mean_score


def dense(input_size: int, size: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(dropout))


def best_classes(scores: Tensor) -> list[int]:
    """NumPy's argmax is vectorised on a CPU, and torch's is not."""
    return scores.float().cpu().numpy().argmax(1).tolist()
