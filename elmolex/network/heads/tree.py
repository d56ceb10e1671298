"""Biaffine scores for arcs and labels (section 2.1)."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.network.modules import (
    EvenLayout,
    HeadModule,
    Layout,
    Tensors,
    dense,
    is_exporting,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.heads.tree import NOT_GIVEN, TreeHead

_STEPS = (0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 35)
DISTANCES = 2 * len(_STEPS) + 3
_FAR = _STEPS[-1] + 1
_CLASSES = [1 + 2 * bisect_left(_STEPS, abs(step)) + (step > 0) for step in range(-_FAR, _FAR + 1)]
# At 1 the loss is that of a CRF over trees, whose scores for one word are no probabilities.
_TREE_SHARE = 0.7
_LEAST_PROBABILITY = 1e-12
_ROWS_AT_ONCE = 256


@module_of(TreeHead)
class TreeModule(HeadModule):
    def __init__(self, head: TreeHead, width: int, dropout: float) -> None:
        super().__init__()
        settings = head.settings
        self.sizes = [arc, label] = [settings.arc_size, settings.label_size]
        self.dependent = dense(width, arc + label, dropout)
        self.governor = dense(width, arc + label, dropout)
        self.root = nn.Parameter(torch.rand(1, 1, arc + label) / 10)
        self.arc_form = _zeroed(arc, arc)
        self.distances = _zeroed(arc, DISTANCES) if settings.distances else None
        kind = _BiaffineLabels if settings.labels == "biaffine" else _SummedLabels
        self.label_scorer = kind(label, head.labels)
        self.whole_tree = settings.whole_tree

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        arc_dependents, label_dependents = self.dependent(states).split(self.sizes, dim=1)
        roots = self.root.expand(layout.mask.shape[0], 1, -1)
        governors = torch.cat([roots, layout.pad(self.governor(states))], dim=1)
        arc_governors, label_governors = governors.split(self.sizes, dim=2)
        forms = layout.pad(self.arc_form(arc_dependents))
        arcs = layout.flatten(forms @ arc_governors.transpose(1, 2)).float()
        if self.distances:
            arcs = _with_distances(arcs, self.distances(arc_dependents), layout.position)
        if not isinstance(layout, EvenLayout):
            padding = nn.functional.pad(~layout.mask, (1, 0))[layout.sentence_of_word]
            arcs.masked_fill_(padding, -torch.inf)
        return {"scores": arcs, "dependents": label_dependents, "governors": label_governors}

    def follow_up(
        self,
        dependents: Tensor,
        governors: Tensor,
        words: Tensor | slice,
        sentences: Tensor,
        positions: Tensor,
        heads: Tensor,
    ) -> Tensor:
        """`[words, labels]`, for the given head of each word only."""
        chosen = governors.flatten(0, 1).index_select(0, sentences * governors.shape[1] + heads)
        return self.label_scorer(dependents[words], chosen, distance_classes(positions + 1, heads))

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        arcs, heads, free = outputs["scores"], targets["heads"], targets.get("free")
        # A relation without a head is learnt on the word's likeliest arc.
        labelled = heads if free is None else heads.where(~free, arcs[:, 1:].argmax(1) + 1)
        every_word = slice(None), layout.sentence_of_word, layout.position
        labels = self.follow_up(outputs["dependents"], outputs["governors"], *every_word, labelled)
        label_loss = cross_entropy(labels, targets["labels"], ignore_index=-1, reduction="sum")
        loss = cross_entropy(arcs, heads, ignore_index=NOT_GIVEN, reduction="sum") + label_loss
        if self.whole_tree:
            choices = arcs.double().softmax(1) + _LEAST_PROBABILITY
            log_chance = log_chance_of_tree(layout.pad(choices), layout.mask)
            if free is not None:
                # Every tree that holds the given heads is a right one.
                certain = nn.functional.one_hot(labelled, choices.shape[1])
                completions = layout.pad(choices.where(free[:, None], certain))
                log_chance = log_chance - log_chance_of_tree(completions, layout.mask)
            loss = loss + _TREE_SHARE * log_chance.sum().float()
        return loss


def _with_distances(arcs: Tensor, scores: Tensor, positions: Tensor) -> Tensor:
    """Add each word's score for the distance of each head."""
    heads = torch.arange(arcs.shape[1], device=arcs.device)
    if is_exporting() or len(heads) <= _ROWS_AT_ONCE:
        return arcs + scores.gather(1, distance_classes(heads[1:, None], heads)[positions])
    # For all pairs of a very long sentence, the classes would take ten times the scores' memory.
    for start in range(0, len(arcs), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        arcs[rows] += scores[rows].gather(1, distance_classes(positions[rows, None] + 1, heads))
    return arcs


def log_chance_of_tree(choices: Tensor, mask: Tensor) -> Tensor:
    """For each sentence: that heads drawn independently make a tree with one root word.

    `choices` is `[sentences, longest, 1 + longest]`, padded with zeros.
    This is the matrix-tree theorem.
    """
    others = ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
    arcs = choices[:, :, 1:] * others * mask[:, None]
    laplacian = torch.diag_embed(arcs.sum(2) + ~mask) - arcs
    return torch.linalg.slogdet(torch.cat([choices[:, :, :1], laplacian[:, :, 1:]], dim=2))[1]


class _BiaffineLabels(nn.Module):
    def __init__(self, size: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.forms = _zeroed(size, len(labels) * (size + 1))
        with_row_names(self.forms, product(labels, range(size + 1)))

    def forward(self, dependents: Tensor, heads: Tensor, distances: Tensor) -> Tensor:
        forms = self.forms(dependents).view(heads.shape[0], -1, heads.shape[1] + 1)
        return (forms @ nn.functional.pad(heads, (0, 1), value=1)[..., None]).squeeze(2)


class _SummedLabels(nn.Module):
    def __init__(self, size: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * size, 2 * size)
        self.distances = nn.Embedding.from_pretrained(torch.zeros(DISTANCES, 2 * size), False)
        self.output = with_row_names(nn.Linear(2 * size, len(labels)), labels)

    def forward(self, dependents: Tensor, heads: Tensor, distances: Tensor) -> Tensor:
        hidden = self.hidden(torch.cat([dependents, heads], dim=1)) + self.distances(distances)
        return self.output(hidden.relu())


def _zeroed(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def distance_classes(words: Tensor, heads: Tensor) -> Tensor:
    """0 for the root; else by side, and by a distance that is exact only when short."""
    classes = torch.tensor(_CLASSES).to(heads.device, non_blocking=True)
    return classes[(heads + _FAR - words).clamp(0, 2 * _FAR)] * heads.sign()
