"""A softmax over a head's classes."""

from itertools import accumulate, chain

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from elmolex.network.modules import (
    HeadModule,
    Layout,
    Tensors,
    bag_sums,
    dense,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.heads.lemmas import LemmaHead
from elmolex.pipeline.neural.heads.tags import Classifier


@module_of(Classifier)
class ClassifierModule(HeadModule):
    def __init__(self, head: Classifier, width: int, dropout: float) -> None:
        super().__init__()
        size, self.smoothing = head.settings.size, head.settings.smoothing
        self.dense = dense(width, size, dropout)
        self.output = with_row_names(nn.Linear(size, len(head.classes)), head.classes)
        self.parts = _Parts(pieces, size) if (pieces := head.pieces()) else None

    @torch.no_grad()
    def fold_parts(self) -> None:
        """Add them to their classes' weights, once and for all."""
        if self.parts:
            self.output.weight += self.parts()
            self.parts = None

    @torch.no_grad()
    def clear_shared_parts(self) -> None:
        """Those of every class change no probability, so Adam has let them drift far on noise.

        Among more classes they would swamp all else.
        """
        if self.parts:
            uses = torch.bincount(self.parts.numbers, minlength=len(self.parts.weights))
            self.parts.weights[uses == self.output.out_features] = 0

    def scores(self, states: Tensor) -> Tensor:
        if self.output.out_features == 1:
            return states.new_zeros(states.shape[0], 1)
        weight = self.output.weight + self.parts() if self.parts else self.output.weight
        return linear(self.dense(states), weight, self.output.bias)

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        return {"scores": self.scores(states)}

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        scores, gold = outputs["scores"], targets["classes"]
        return cross_entropy(
            scores, gold, ignore_index=-1, reduction="sum", label_smoothing=self.smoothing
        )


@module_of(LemmaHead)
class LemmaModule(ClassifierModule):
    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        return {"states": states}

    def follow_up(self, states: Tensor, words: Tensor) -> Tensor:
        return self.scores(states.index_select(0, words))

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        return super().loss({"scores": self.scores(outputs["states"])}, targets, layout)


class _Parts(nn.Module):
    """For each class, the sum of the weights of its parts."""

    numbers: Tensor
    offsets: Tensor

    def __init__(self, classes: list[list[str]], size: int) -> None:
        super().__init__()
        known: dict[str, int] = {}
        numbers = [known.setdefault(part, len(known)) for part in chain.from_iterable(classes)]
        offsets = list(accumulate(map(len, classes[:-1]), initial=0))
        for name, values in (("numbers", numbers), ("offsets", offsets)):
            self.register_buffer(name, torch.tensor(values, dtype=torch.long), persistent=False)
        self.weights = nn.Parameter(torch.zeros(len(known) + 1, size))
        with_row_names(self, [*known, None])

    def forward(self) -> Tensor:
        return bag_sums(self.weights, self.numbers, self.offsets)
