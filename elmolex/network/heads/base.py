from torch import Tensor, nn

from elmolex.corpus.sentence import Row
from elmolex.network.batch import Batch

Prediction = dict[str, list[str]]
"""A value per word for each CoNLL-U column."""


class Head(nn.Module):
    metric: str
    reads = "last"
    """Which states the head is given; see `TagHeadSettings.layer`."""

    def has_gold(self, word: Row) -> bool:
        """Whether the word is annotated for this head. The loss and the dev score skip the rest."""
        return True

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
