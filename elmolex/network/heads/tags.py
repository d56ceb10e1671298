"""One class for each word: its UPOS, XPOS or FEATS."""

from collections.abc import Sequence
from itertools import accumulate, chain, compress

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from elmolex.formats.cells import annotated
from elmolex.formats.sentence import Row, split_items
from elmolex.network.batch import Batch, Example
from elmolex.network.heads.base import Head, Prediction, best_classes, dense
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.store.network_settings import TagHeadSettings

BLANK_STYLES = "head.{}.blank_styles"
"""The vocabulary of the treebanks in whose style a column stays empty."""
_UNKNOWN_CLASS = -1


class TagHead(Head):
    most_classes: int | None = None

    def __init__(
        self,
        input_size: int,
        column: str,
        settings: TagHeadSettings,
        dropout: float,
        vocabularies: Vocabularies,
    ) -> None:
        super().__init__()
        self.column, self.metric, self.reads = column, column.upper(), settings.layer
        self.smoothing = settings.smoothing
        self.vocabulary = vocabularies.get(f"head.{column}", self._classes, limit=self.most_classes)
        self.classes = self.vocabulary.items or ["_"]
        self._blank_styles = vocabularies.stored.get(BLANK_STYLES.format(column), ())
        self.dense = dense(input_size, settings.size, dropout)
        self.output = with_row_names(nn.Linear(settings.size, len(self.classes)), self.classes)
        self.parts = None
        if settings.factored and column != "upos":
            self.parts = _Parts(list(map(self._parts_of, self.classes)), settings.size)

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return annotated(words, self.column)

    def _class_of(self, word: Row) -> str:
        return getattr(word, self.column)

    def _classes(self, example: Example) -> list[str]:
        return list(map(self._class_of, compress(example.words, self.has_gold(example.words))))

    def _parts_of(self, tag: str) -> list[str]:
        """Features, or else the letters of a positional tag."""
        if self.column == "feats" or "|" in tag:
            return split_items(tag)
        return [f"{place} {letter}" for place, letter in enumerate(tag) if letter != "-"]

    @torch.no_grad()
    def fold_parts(self) -> None:
        """Add them to their classes' weights, once and for all."""
        if self.parts:
            self.output.weight += self.parts()
            self.parts = None

    def forward(self, states: Tensor) -> Tensor:
        if not self.companion:
            return self._own_scores(states)
        own, other = self.companion.split(states)
        return self.companion.blend(self._own_scores(own), self.companion.head(other))

    def _own_scores(self, states: Tensor) -> Tensor:
        if len(self.classes) == 1:
            return states.new_zeros(len(states), 1)
        weight = self.output.weight + self.parts() if self.parts else self.output.weight
        return linear(self.dense(states), weight, self.output.bias)

    def _targets(self, batch: Batch) -> Tensor:
        # No class is called "".
        known = chain.from_iterable(self.has_gold(example.words) for example in batch.examples)
        classes = (self._class_of(word) if next(known) else "" for word in batch.words)
        return batch.tensor(self.vocabulary.numbers(classes)) - 1

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        return cross_entropy(
            self._own_scores(states),
            self._targets(batch),
            ignore_index=_UNKNOWN_CLASS,
            reduction="sum",
            label_smoothing=self.smoothing,
        )

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        best = best_classes(self(states))
        blank = (one.style in self._blank_styles for one in batch.examples for _ in one.words)
        return {self.column: ["_" if next(blank) else self.classes[index] for index in best]}

    def log_probabilities(self, states: Tensor) -> list[dict[str, float]]:
        rows = self(states).float().log_softmax(1).tolist()
        return [dict(zip(self.classes, row, strict=True)) for row in rows]

    def dev_score(self, states: Tensor, batch: Batch) -> float:
        return float((self(states).argmax(1) == self._targets(batch)).sum())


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
        return nn.functional.embedding_bag(self.numbers, self.weights, self.offsets, mode="sum")
