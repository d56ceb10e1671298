from collections.abc import Sequence

from torch import Tensor, nn

from elmolex.network.batch import Batch

_AFFIX_LENGTH = 16


class Feature(nn.Module):
    """`arrays` turns the words into tensors, and `forward` computes from those alone."""

    size: int
    droppable = True
    """Whether training teaches the network to do without it."""

    def arrays(self, batch: Batch) -> Sequence[Tensor]:
        """The arguments of `forward`."""
        raise NotImplementedError

    def embed(self, batch: Batch) -> Tensor:
        """`[words, size]`. A feature of the form alone can skip the forms that repeat."""
        return self(*self.arrays(batch))


def shortened(form: str) -> str:
    """Keep the two ends of a long form, so that it does not inflate its batch."""
    return form if len(form) <= 2 * _AFFIX_LENGTH else form[:_AFFIX_LENGTH] + form[-_AFFIX_LENGTH:]
