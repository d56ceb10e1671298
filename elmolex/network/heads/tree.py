"""Biaffine scores for arcs and labels (section 2.1)."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.network.batch import Batch, Example
from elmolex.network.decoding import best_trees
from elmolex.network.heads.base import Head, Prediction, best_classes, dense
from elmolex.network.settings import TreeHeadSettings
from elmolex.network.vocabulary import UNKNOWN, Vocabularies

_STEPS = (0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 35)
_DISTANCES = 2 * len(_STEPS) + 3
# At 1 the loss is that of a CRF over trees, whose scores for one word are no probabilities.
_TREE_SHARE = 0.7
_LEAST_PROBABILITY = 1e-12


class TreeHead(Head):
    """`root` is not among the labels: it goes with head 0 by rule."""

    metric = "LAS"

    def __init__(
        self,
        input_size: int,
        settings: TreeHeadSettings,
        dropout: float,
        vocabularies: Vocabularies,
    ) -> None:
        super().__init__()
        self.vocabulary = vocabularies.get("head.deprel", _relations)
        self.labels = self.vocabulary.items or ["dep"]
        arc, label = settings.arc_size, settings.label_size
        self.sizes = [arc, label]
        self.dependent = dense(input_size, arc + label, dropout)
        self.governor = dense(input_size, arc + label, dropout)
        self.root = nn.Parameter(torch.rand(1, 1, arc + label) / 10)
        self.arc_form = _zeroed(arc, arc)
        self.distances = _zeroed(arc, _DISTANCES) if settings.distances else None
        kind = _BiaffineLabels if settings.labels == "biaffine" else _SummedLabels
        self.label_scorer = kind(label, len(self.labels))
        self.whole_tree = settings.whole_tree

    def _score_arcs(self, states: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores `[words, 1 + longest]`, and the label vectors of dependents and heads."""
        arc_dependents, label_dependents = self.dependent(states).split(self.sizes, dim=1)
        roots = self.root.expand(len(batch.lengths), 1, -1)
        governors = torch.cat([roots, batch.pad(self.governor(states))], dim=1)
        arc_governors, label_governors = governors.split(self.sizes, dim=2)
        scores = batch.pad(self.arc_form(arc_dependents)) @ arc_governors.transpose(1, 2)
        arcs = batch.flatten(scores).float()
        if self.distances:
            heads = torch.arange(arcs.shape[1], device=batch.device)
            classes = _distance_classes(heads[1:, None], heads)[batch.position]
            arcs = arcs + self.distances(arc_dependents).gather(1, classes)
        padding = nn.functional.pad(~batch.mask, (1, 0))[batch.sentence_of_word]
        return arcs.masked_fill(padding, -torch.inf), label_dependents, label_governors

    def _score_labels(
        self, dependents: Tensor, governors: Tensor, heads: Tensor, batch: Batch
    ) -> Tensor:
        """`[words, labels]`, for the given head of each word only."""
        places = batch.sentence_of_word * governors.shape[1] + heads
        chosen = governors.flatten(0, 1).index_select(0, places)
        return self.label_scorer(dependents, chosen, _distance_classes(batch.position + 1, heads))

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        heads = batch.tensor([int(word.head) for word in batch.words])
        labels = batch.tensor(self.vocabulary.numbers(word.deprel for word in batch.words)) - 1
        arcs, dependents, governors = self._score_arcs(states, batch)
        scores = self._score_labels(dependents, governors, heads, batch)
        label_loss = cross_entropy(scores, labels, ignore_index=UNKNOWN - 1, reduction="sum")
        loss = cross_entropy(arcs, heads, reduction="sum") + label_loss
        if self.whole_tree:
            choices = batch.pad(arcs.double().softmax(1) + _LEAST_PROBABILITY)
            loss = loss + _TREE_SHARE * log_chance_of_tree(choices, batch.mask).sum().float()
        return loss

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        arcs, dependents, governors = self._score_arcs(states, batch)
        heads = best_trees(arcs.cpu().numpy(), batch.lengths)
        chosen = batch.tensor(heads)
        labels = best_classes(self._score_labels(dependents, governors, chosen, batch))
        prediction = {
            "head": list(map(str, heads)),
            "deprel": [self.labels[i] if h else "root" for h, i in zip(heads, labels, strict=True)],
        }
        if batch.wants_confidence:
            confidence = arcs.softmax(1).gather(1, chosen[:, None]).flatten().tolist()
            prediction["confidence"] = [f"{probability:.3f}" for probability in confidence]
        return prediction

    def dev_score(self, states: Tensor, batch: Batch) -> float:
        predicted = self.predict(states, batch)
        # Like the official LAS, this ignores subtypes.
        return sum(
            word.head == head and word.deprel.partition(":")[0] == label.partition(":")[0]
            for word, head, label in zip(
                batch.words, predicted["head"], predicted["deprel"], strict=True
            )
        )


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
    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.forms = _zeroed(size, labels * (size + 1))

    def forward(self, dependents: Tensor, heads: Tensor, distances: Tensor) -> Tensor:
        forms = self.forms(dependents).view(len(heads), -1, heads.shape[1] + 1)
        return (forms @ nn.functional.pad(heads, (0, 1), value=1)[..., None]).squeeze(2)


class _SummedLabels(nn.Module):
    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * size, 2 * size)
        self.distances = nn.Embedding.from_pretrained(torch.zeros(_DISTANCES, 2 * size), False)
        self.output = nn.Linear(2 * size, labels)

    def forward(self, dependents: Tensor, heads: Tensor, distances: Tensor) -> Tensor:
        hidden = self.hidden(torch.cat([dependents, heads], dim=1)) + self.distances(distances)
        return self.output(hidden.relu())


def _zeroed(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def _distance_classes(words: Tensor, heads: Tensor) -> Tensor:
    """0 for the root; else by side, and by a distance that is exact only when short."""
    offsets = heads - words
    steps = torch.bucketize(offsets.abs(), torch.tensor(_STEPS).to(heads.device, non_blocking=True))
    return torch.where(heads == 0, 0, 1 + 2 * steps + (offsets > 0))


def _relations(example: Example) -> Iterator[str]:
    return (word.deprel for word in example.words if word.head != "0")
