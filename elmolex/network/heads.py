"""What a network predicts from its encoder's states, `[sentences, longest, size]`."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.network.batch import Batch, Example
from elmolex.network.decoding import best_tree
from elmolex.network.settings import NextWordSettings, TreeHeadSettings
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, lower_forms

Prediction = dict[str, list[str]]
"""A value per word for each CoNLL-U column, and for `confidence`."""


class Head(nn.Module):
    metric: str

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        """Summed over the batch's words."""
        raise NotImplementedError

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        return {}

    def merit(self, states: Tensor, batch: Batch) -> float:
        """What model selection maximises, summed over the batch's words."""
        raise NotImplementedError

    def figure(self, mean_merit: float) -> float:
        """The value to report under the name `metric`."""
        return 100 * mean_merit


def _dense(input_size: int, size: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(dropout))


class TagHead(Head):
    def __init__(
        self, input_size: int, column: str, size: int, dropout: float, vocabularies: Vocabularies
    ) -> None:
        super().__init__()
        self.column, self.metric = column, column.upper()
        self.vocabulary = vocabularies.column(f"head.{column}", column)
        self.dense = _dense(input_size, size, dropout)
        self.output = nn.Linear(size, len(self.vocabulary.items))

    def _scores(self, states: Tensor, batch: Batch) -> Tensor:
        return self.output(self.dense(batch.flatten(states)))

    def _gold(self, batch: Batch) -> Tensor:
        tags = (getattr(word, self.column) for word in batch.words)
        return batch.tensor(self.vocabulary.numbers(tags)) - 1

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        return cross_entropy(self._scores(states, batch), self._gold(batch), reduction="sum")

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        best = self._scores(states, batch).argmax(1).tolist()
        return {self.column: [self.vocabulary.items[index] for index in best]}

    def merit(self, states: Tensor, batch: Batch) -> float:
        return float((self._scores(states, batch).argmax(1) == self._gold(batch)).sum())


class TreeHead(Head):
    """Biaffine arcs and labels. `root` is not among the labels: it goes with head 0 by rule."""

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
        self.dependent = _dense(input_size, arc + label, dropout)
        self.governor = _dense(input_size, arc + label, dropout)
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


class NextWordHead(Head):
    """Equation 4: each direction predicts a word, with its own softmax, before reading it."""

    metric = "perplexity"

    def __init__(
        self, input_size: int, settings: NextWordSettings, vocabularies: Vocabularies
    ) -> None:
        super().__init__()
        self.vocabulary = vocabularies.get("head.word", lower_forms, 2, settings.vocabulary_size)
        self.rightward = nn.Linear(input_size // 2, len(self.vocabulary))
        self.leftward = nn.Linear(input_size // 2, len(self.vocabulary))

    def scores(self, states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """`[words, vocabulary]` from the words before each word, and from those after it."""
        rightward, leftward = (states * batch.mask[..., None]).chunk(2, dim=2)
        before = nn.functional.pad(rightward, (0, 0, 1, 0))[:, :-1]
        after = nn.functional.pad(leftward, (0, 0, 0, 1))[:, 1:]
        return self.rightward(batch.flatten(before)), self.leftward(batch.flatten(after))

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        gold = batch.tensor(self.vocabulary.numbers(word.form.lower() for word in batch.words))
        losses = [cross_entropy(s, gold, reduction="sum") for s in self.scores(states, batch)]
        return torch.stack(losses).mean()

    def merit(self, states: Tensor, batch: Batch) -> float:
        return -float(self.loss(states, batch))

    def figure(self, mean_merit: float) -> float:
        return math.exp(-mean_merit)
