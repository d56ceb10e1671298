from torch import Tensor, nn

from elmolex.network.batch import Batch


class Feature(nn.Module):
    size: int

    def forward(self, batch: Batch) -> Tensor:
        """`[words, size]`"""
        raise NotImplementedError
