"""The language model's two softmaxes."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.network.batch import Batch
from elmolex.network.heads.base import Head
from elmolex.network.vocabulary import Vocabularies, lower_forms, with_row_names
from elmolex.store.network_settings import NextWordSettings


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
        for layer in (self.rightward, self.leftward):
            with_row_names(layer, self.vocabulary.rows)

    def scores(self, states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """`[words, vocabulary]` from the words before each word, and from those after it."""
        rightward, leftward = batch.pad(states).chunk(2, dim=2)
        before = nn.functional.pad(rightward, (0, 0, 1, 0))[:, :-1]
        after = nn.functional.pad(leftward, (0, 0, 0, 1))[:, 1:]
        return self.rightward(batch.flatten(before)), self.leftward(batch.flatten(after))

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        gold = batch.tensor(self.vocabulary.numbers(word.form.lower() for word in batch.words))
        losses = [cross_entropy(s, gold, reduction="sum") for s in self.scores(states, batch)]
        return torch.stack(losses).mean()

    def dev_score(self, states: Tensor, batch: Batch) -> float:
        return -float(self.loss(states, batch))

    def figure(self, mean_score: float) -> float:
        return math.exp(-mean_score)
