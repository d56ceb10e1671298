"""The language model's two softmaxes."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from elmolex.network.modules import HeadModule, Layout, Tensors, module_of, with_row_names
from elmolex.pipeline.neural.heads.next_word import NextWordHead


@module_of(NextWordHead)
class NextWordModule(HeadModule):
    """Equation 4: each direction predicts a word, with its own softmax, before reading it."""

    def __init__(self, head: NextWordHead, width: int, dropout: float) -> None:
        super().__init__()
        self.rightward = nn.Linear(width // 2, len(head.vocabulary))
        self.leftward = nn.Linear(width // 2, len(head.vocabulary))
        for layer in (self.rightward, self.leftward):
            with_row_names(layer, head.vocabulary.rows)

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        """`[words, vocabulary]` from the words before each word, and from those after it."""
        rightward, leftward = layout.pad(states).chunk(2, dim=2)
        before, after = pad(rightward, (0, 0, 1, 0))[:, :-1], pad(leftward, (0, 0, 0, 1))[:, 1:]
        return {
            "before": self.rightward(layout.flatten(before)),
            "after": self.leftward(layout.flatten(after)),
        }

    def follow_up(self, before: Tensor, after: Tensor, words: Tensor) -> Tensor:
        """The log-likelihood of all the words."""
        losses = [cross_entropy(scores, words, reduction="sum") for scores in (before, after)]
        return -torch.stack(losses).mean()

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        return -self.follow_up(**outputs, **targets)
