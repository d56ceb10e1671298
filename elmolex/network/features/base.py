from torch import Tensor, nn

from elmolex.network.batch import Batch

_AFFIX_LENGTH = 16


class Feature(nn.Module):
    size: int
    droppable = True
    """Whether training teaches the network to do without it."""

    def forward(self, batch: Batch) -> Tensor:
        """`[words, size]`"""
        raise NotImplementedError


def shortened(form: str) -> str:
    """Keep the two ends of a long form, so that it does not inflate its batch."""
    return form if len(form) <= 2 * _AFFIX_LENGTH else form[:_AFFIX_LENGTH] + form[-_AFFIX_LENGTH:]
