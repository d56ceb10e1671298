"""Biaffine scores for arcs and labels (section 2.1)."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.network.batch import Batch, Example
from elmolex.network.decoding import best_tree
from elmolex.network.heads.base import Head, Prediction, dense
from elmolex.network.settings import TreeHeadSettings
from elmolex.network.vocabulary import UNKNOWN, Vocabularies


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
        self.dependent = dense(input_size, arc + label, dropout)
        self.governor = dense(input_size, arc + label, dropout)
        self.sizes = [arc, label]
        self.root = nn.Parameter(torch.zeros(1, 1, arc + label))
        self.arc_form = nn.Linear(arc, arc)
        self.label_form = nn.Linear(label, len(self.labels) * (label + 1))
        for parameter in (*self.arc_form.parameters(), *self.label_form.parameters()):
            nn.init.zeros_(parameter)
        nn.init.uniform_(self.root, 0, 0.1)

    def _score_arcs(self, states: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores `[words, 1 + longest]`, and the label vectors of dependents and heads."""
        flat = batch.flatten(states)
        arc_dependents, label_dependents = self.dependent(flat).split(self.sizes, dim=1)
        roots = self.root.expand(len(states), 1, -1)
        governors = torch.cat([roots, batch.pad(self.governor(flat))], dim=1)
        arc_governors, label_governors = governors.split(self.sizes, dim=2)
        scores = batch.pad(self.arc_form(arc_dependents)) @ arc_governors.transpose(1, 2)
        padding = nn.functional.pad(~batch.mask, (1, 0))[:, None]
        arcs = batch.flatten(scores.masked_fill(padding, -torch.inf))
        return arcs, label_dependents, label_governors

    def _score_labels(
        self, dependents: Tensor, governors: Tensor, heads: Tensor, batch: Batch
    ) -> Tensor:
        """`[words, labels]`, for the given head of each word only."""
        places = batch.mask.nonzero()[:, 0] * governors.shape[1] + heads
        chosen = nn.functional.pad(governors.flatten(0, 1).index_select(0, places), (0, 1), value=1)
        forms = self.label_form(dependents).view(len(heads), len(self.labels), -1)
        return (forms @ chosen[..., None]).squeeze(2)

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        heads = batch.tensor([int(word.head) for word in batch.words])
        labels = batch.tensor(self.vocabulary.numbers(word.deprel for word in batch.words)) - 1
        arcs, dependents, governors = self._score_arcs(states, batch)
        scores = self._score_labels(dependents, governors, heads, batch)
        label_loss = cross_entropy(scores, labels, ignore_index=UNKNOWN - 1, reduction="sum")
        return cross_entropy(arcs, heads, reduction="sum") + label_loss

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        arcs, dependents, governors = self._score_arcs(states, batch)
        arcs = arcs.log_softmax(1)
        heads = [
            head
            for sentence in arcs.cpu().split(batch.lengths)
            for head in best_tree(sentence[:, : len(sentence) + 1].numpy())
        ]
        chosen = batch.tensor(heads)
        labels = self._score_labels(dependents, governors, chosen, batch).argmax(1).tolist()
        confidence = arcs.gather(1, chosen[:, None]).exp().flatten().tolist()
        return {
            "head": list(map(str, heads)),
            "deprel": [self.labels[i] if h else "root" for h, i in zip(heads, labels, strict=True)],
            "confidence": [f"{probability:.3f}" for probability in confidence],
        }

    def merit(self, states: Tensor, batch: Batch) -> float:
        predicted = self.predict(states, batch)
        # Like the official LAS, this ignores subtypes.
        return sum(
            word.head == head and word.deprel.partition(":")[0] == label.partition(":")[0]
            for word, head, label in zip(
                batch.words, predicted["head"], predicted["deprel"], strict=True
            )
        )


def _relations(example: Example) -> Iterator[str]:
    return (word.deprel for word in example.words if word.head != "0")
