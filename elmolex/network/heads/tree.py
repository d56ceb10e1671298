"""Biaffine scores for arcs and labels (section 2.1)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.formats.addresses import choose_stand_in
from elmolex.formats.sentence import Row
from elmolex.formats.ud_rules import Rules, find_exceptions, is_root
from elmolex.network.batch import Batch, Example
from elmolex.network.decoding import RULED_OUT, best_trees
from elmolex.network.heads.base import Companion, Head, Prediction, best_classes, dense
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, with_row_names
from elmolex.store.network_settings import TreeHeadSettings

_STEPS = (0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 35)
_DISTANCES = 2 * len(_STEPS) + 3
# At 1 the loss is that of a CRF over trees, whose scores for one word are no probabilities.
_TREE_SHARE = 0.7
_LEAST_PROBABILITY = 1e-12
_NOT_GIVEN = -1
_ROWS_AT_ONCE = 256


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
        self.label_scorer = kind(label, self.labels)
        self.whole_tree = settings.whole_tree
        self.root_label = _root_label(vocabularies)
        self.rules = _rules(vocabularies) if settings.ud_rules else None
        self.stand_in = _stand_in(vocabularies) if settings.ud_rules else None

    def scores(self, states: Tensor, batch: Batch) -> "TreeScores":
        if not self.companion:
            return self._own_scores(states, batch)
        own, other = self.companion.split(states)
        scores = self._own_scores(own, batch), self.companion.head.scores(other, batch)
        return _blended(*scores, self.companion)

    def _own_scores(self, states: Tensor, batch: Batch) -> "TreeScores":
        arc_dependents, label_dependents = self.dependent(states).split(self.sizes, dim=1)
        roots = self.root.expand(len(batch.lengths), 1, -1)
        governors = torch.cat([roots, batch.pad(self.governor(states))], dim=1)
        arc_governors, label_governors = governors.split(self.sizes, dim=2)
        forms = batch.pad(self.arc_form(arc_dependents))
        arcs = batch.flatten(forms @ arc_governors.transpose(1, 2)).float()
        if self.distances:
            arcs = _with_distances(arcs, self.distances(arc_dependents), batch)
        padding = nn.functional.pad(~batch.mask, (1, 0))[batch.sentence_of_word]
        arcs.masked_fill_(padding, -torch.inf)
        return TreeScores(arcs, label_dependents, label_governors, self.label_scorer, batch)

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return [word.head != "_" or word.deprel != "_" for word in words]

    def _targets(self, batch: Batch) -> tuple[Tensor, Tensor]:
        heads = [_NOT_GIVEN if word.head == "_" else int(word.head) for word in batch.words]
        labels = self.vocabulary.numbers(word.deprel for word in batch.words)
        return batch.tensor(heads), batch.tensor(labels) - 1

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        heads, labels = self._targets(batch)
        scores = self._own_scores(states, batch)
        partial = any(word.head == "_" for word in batch.words)
        free = heads == _NOT_GIVEN
        # A relation without a head is learnt on the word's likeliest arc.
        labelled = heads.where(~free, scores.arcs[:, 1:].argmax(1) + 1) if partial else heads
        label_loss = cross_entropy(
            scores.labels(labelled), labels, ignore_index=UNKNOWN - 1, reduction="sum"
        )
        loss = cross_entropy(scores.arcs, heads, ignore_index=_NOT_GIVEN, reduction="sum")
        loss = loss + label_loss
        if self.whole_tree:
            choices = scores.arcs.double().softmax(1) + _LEAST_PROBABILITY
            log_chance = log_chance_of_tree(batch.pad(choices), batch.mask)
            if partial:
                # Every tree that holds the given heads is a right one.
                certain = nn.functional.one_hot(labelled, choices.shape[1])
                completions = batch.pad(choices.where(free[:, None], certain))
                log_chance = log_chance - log_chance_of_tree(completions, batch.mask)
            loss = loss + _TREE_SHARE * log_chance.sum().float()
        return loss

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        return self.decode(self.scores(states, batch))

    def decode(self, scores: "TreeScores", keep_heads: bool = False) -> Prediction:
        """With `keep_heads`, the best trees of those that hold the words' heads and relations."""
        batch = scores.batch
        arcs = self._held_to_given(scores) if keep_heads else scores.arcs
        heads = best_trees(arcs.cpu().numpy(), batch.lengths)
        labels = best_classes(scores.labels(batch.tensor(heads)))
        deprels = [
            self.labels[label] if head else self.root_label
            for head, label in zip(heads, labels, strict=True)
        ]
        for place, word in enumerate(batch.words if keep_heads else ()):
            if word.deprel != "_":
                deprels[place] = word.deprel
        return {"head": list(map(str, heads)), "deprel": deprels}

    def _held_to_given(self, scores: "TreeScores") -> Tensor:
        """The arc scores, with the arcs ruled out that contradict a given head or relation."""
        arcs, batch = scores.arcs.clone(), scores.batch
        heads = torch.arange(arcs.shape[1], device=batch.device)
        for place, word in enumerate(batch.words):
            if word.head != "_" or is_root(word.deprel):
                arcs[place].clamp_(max=RULED_OUT)[0 if word.head == "_" else int(word.head)] = 0
            elif word.deprel != "_":
                # The relation says something about its head.
                for label in self.vocabulary.known([word.deprel]):
                    labels = scores.labels(heads, torch.full_like(heads, place))
                    arcs[place] += labels.float().log_softmax(1)[:, label - 1]
                arcs[place, 0] = RULED_OUT
        return arcs

    def dev_score(self, states: Tensor, batch: Batch) -> float:
        predicted = self.predict(states, batch)
        # Like the official LAS, this ignores subtypes.
        return sum(
            is_known
            and word.head in (head, "_")
            and word.deprel.partition(":")[0] in (label.partition(":")[0], "_")
            for word, is_known, head, label in zip(
                batch.words,
                self.has_gold(batch.words),
                predicted["head"],
                predicted["deprel"],
                strict=True,
            )
        )


class TreeScores(NamedTuple):
    """What a tree head makes of one batch."""

    arcs: Tensor
    """`[words, 1 + longest]`: the root, then each word of the sentence, as the head."""
    dependents: Tensor
    governors: Tensor
    label_scorer: Callable[[Tensor, Tensor, Tensor], Tensor]
    batch: Batch

    def labels(self, heads: Tensor, words: Tensor | slice = slice(None)) -> Tensor:
        """`[words, labels]`, for the given head of each word only."""
        places = self.batch.sentence_of_word[words] * self.governors.shape[1] + heads
        chosen = self.governors.flatten(0, 1).index_select(0, places)
        distances = _distance_classes(self.batch.position[words] + 1, heads)
        return self.label_scorer(self.dependents[words], chosen, distances)


def _blended(own: TreeScores, other: TreeScores, companion: Companion) -> TreeScores:
    def score_labels(dependents: Tensor, heads: Tensor, distances: Tensor) -> Tensor:
        halves = zip((own, other), dependents.chunk(2, dim=1), heads.chunk(2, dim=1), strict=True)
        return companion.blend(*(one.label_scorer(d, h, distances) for one, d, h in halves))

    return TreeScores(
        companion.blend(own.arcs, other.arcs),
        torch.cat([own.dependents, other.dependents], dim=1),
        torch.cat([own.governors, other.governors], dim=2),
        score_labels,
        own.batch,
    )


def _with_distances(arcs: Tensor, scores: Tensor, batch: Batch) -> Tensor:
    """Add each word's score for the distance of each head."""
    heads = torch.arange(arcs.shape[1], device=batch.device)
    if len(heads) <= _ROWS_AT_ONCE:
        return arcs + scores.gather(1, _distance_classes(heads[1:, None], heads)[batch.position])
    # For all pairs of a very long sentence, the classes would take ten times the scores' memory.
    for start in range(0, len(arcs), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        arcs[rows] += scores[rows].gather(
            1, _distance_classes(batch.position[rows, None] + 1, heads)
        )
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
        forms = self.forms(dependents).view(len(heads), -1, heads.shape[1] + 1)
        return (forms @ nn.functional.pad(heads, (0, 1), value=1)[..., None]).squeeze(2)


class _SummedLabels(nn.Module):
    def __init__(self, size: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * size, 2 * size)
        self.distances = nn.Embedding.from_pretrained(torch.zeros(_DISTANCES, 2 * size), False)
        self.output = with_row_names(nn.Linear(2 * size, len(labels)), labels)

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
    return (w.deprel for w in example.words if w.deprel != "_" and not is_root(w.deprel))


def _root_label(vocabularies: Vocabularies) -> str:
    """`root`, unless the treebank mostly has spaCy's `ROOT`."""
    counts = Counter(word.deprel for one in vocabularies.examples for word in one.words)
    if counts["ROOT"] != counts["root"]:
        vocabularies.stored["head.root"] = [max("root", "ROOT", key=counts.__getitem__)]
    return vocabularies.stored.get("head.root", ["root"])[0]


def _rules(vocabularies: Vocabularies) -> Rules:
    """What any of the network's training sets breaks is allowed."""
    found = find_exceptions(example.words for example in vocabularies.examples)
    exceptions = sorted({*vocabularies.stored.get("head.exceptions", ()), *found})
    vocabularies.stored["head.exceptions"] = exceptions
    return Rules(exceptions)


def _stand_in(vocabularies: Vocabularies) -> str | None:
    """What the network reads in place of an address, if none of its training sets had any."""
    stored = vocabularies.stored
    if vocabularies.examples and stored.get("head.stand_in") != []:
        form = choose_stand_in([word for one in vocabularies.examples for word in one.words])
        stored["head.stand_in"] = [form] if form else []
    return next(iter(stored.get("head.stand_in", ())), None)
