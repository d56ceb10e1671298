"""A segmenter's scores for the end of each unit, and for what its characters become."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout, pad

from elmolex.network.modules import (
    HeadModule,
    Layout,
    Tensors,
    bag_of,
    bag_sums,
    dense,
    group_sums,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.batch import within
from elmolex.pipeline.neural.heads.segments import DILATIONS, SegmentHead
from elmolex.segmentation.boundaries import EDITED

_TAG_SHARE = 0.3
_CUE_DROPOUT, _DROPOUT = 0.15, 0.2


@module_of(SegmentHead)
class SegmentModule(HeadModule):
    def __init__(self, head: SegmentHead, width: int, dropout: float) -> None:
        super().__init__()
        self.dense = dense(2 * width, head.settings.size, dropout)
        self.output = nn.Linear(head.settings.size, 3)
        self.edits = _EditScorer(head, width, head.settings.size)
        self.tagger = with_row_names(nn.Linear(width, len(head.tags)), head.tags.rows)

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        """`[units, 3]` log-odds, each from the states on both sides of the unit's end."""
        following = layout.flatten(pad(layout.pad(states), (0, 0, -1, 1)))
        odds = self.output(self.dense(torch.cat([states, following], dim=1))).float()
        return {"scores": odds, "states": states}

    def follow_up(self, states: Tensor, units: Tensor, **letters: Tensor) -> Tensor:
        """`[characters, edits]`"""
        return self.edits(states[units], **letters)

    def hardest(self, outputs: Tensors, targets: Tensors) -> list[int]:
        """The edited units, and as many of the others that look most like them."""
        gold = targets["boundaries"][:, EDITED]
        if not (edited := int(gold.sum())):
            return []
        ranked = (outputs["scores"][:, EDITED].detach() + 1000 * gold).argsort(descending=True)
        return ranked[: 2 * edited + 4].tolist()

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        loss = binary_cross_entropy_with_logits(
            outputs["scores"], targets["boundaries"], targets["weights"], reduction="sum"
        )
        # Tagging teaches the encoder more of each word than boundaries alone would.
        tags = self.tagger(outputs["states"])
        loss = loss + _TAG_SHARE * cross_entropy(tags, targets["tags"], reduction="sum")
        if letters := within("letters", targets):
            edits = self.follow_up(outputs["states"], **letters)
            loss = loss + cross_entropy(edits, targets["edits"], reduction="sum")
        return loss


class _EditScorer(nn.Module):
    """Convolutions over each unit's characters."""

    def __init__(self, head: SegmentHead, width: int, size: int) -> None:
        super().__init__()
        self.embedding = bag_of(head.cues, size)
        self.context = nn.Linear(width, size)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in DILATIONS)
        self.summary = nn.Linear(size, size)
        self.output = with_row_names(nn.Linear(size, len(head.edits.items)), head.edits.items)

    def forward(
        self,
        states: Tensor,
        items: Tensor,
        offsets: Tensor,
        lengths: Tensor,
        unit_of: Tensor,
        windows: Tensor,
    ) -> Tensor:
        kept = dropout(self.embedding.weight.new_ones(items.shape), _CUE_DROPOUT, self.training)
        letters = bag_sums(self.embedding.weight, items, offsets, kept)
        letters = letters + self.context(states).index_select(0, unit_of)
        for depth, layer in enumerate(self.layers):
            read = pad(letters, (0, 0, 0, 1)).index_select(0, windows[depth])
            read = read.view(letters.shape[0], -1)
            if layer is self.layers[-1]:
                # A change at one end of a word can follow from a clitic at the other.
                means = group_sums(letters, unit_of, lengths.shape[0]) / lengths[:, None]
                whole = self.summary(means).index_select(0, unit_of)
                letters = letters + (layer(read) + whole).relu()
            else:
                letters = letters + layer(read).relu()
        return self.output(dropout(letters, _DROPOUT, self.training)).float()
