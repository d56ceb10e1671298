"""What runs a network, and the blend of several networks' scores. A lone one is a blend of one."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from elmolex.pipeline.neural.batch import Array, Arrays

SCORES = "scores"


class Backend(Protocol):
    """One network, as functions from arrays to arrays: a torch module, or a graph for each."""

    forms_at_once: int
    """The most that `embed_forms` should be given. They are padded to the longest."""
    words_at_once: int
    """The most that `score` gains by, with padding."""

    def embed_forms(self, feature: str, inputs: Arrays) -> Array:
        """`[forms, size]` from a `FormFeature`'s arrays. `score` takes rows of the result."""

    def score(self, inputs: Arrays) -> Mapping[str, Any]:
        """`HEAD.scores` is a NumPy array. A head's other outputs are only handed to `follow_up`."""

    def follow_up(self, head: str, inputs: Mapping[str, Any]) -> Array:
        """Scores that wait for a decision: of labels for heads, or of rules for unknown words."""


class Vote(NamedTuple):
    backend: Backend
    outputs: Mapping[str, Any]
    weight: float


class Scores:
    """What all the members make of one batch, for one head."""

    def __init__(self, head: str, votes: Sequence[Vote]) -> None:
        # A weight of zero would make NaN of minus infinity.
        self._head, self._votes = head, [vote for vote in votes if vote.weight]

    @cached_property
    def values(self) -> Array:
        """`[words, ...]`"""
        return self._blend([vote.outputs[SCORES] for vote in self._votes])

    def follow_up(self, **query: Array) -> Array:
        answers = []
        for backend, outputs, _ in self._votes:
            context = {name: one for name, one in outputs.items() if name != SCORES}
            answers.append(backend.follow_up(self._head, context | query))
        return self._blend(answers)

    def _blend(self, scores: list[Array]) -> Array:
        if len(scores) == 1:
            return scores[0]
        return reduce(np.add, (one * v.weight for one, v in zip(scores, self._votes, strict=True)))


def log_softmax(scores: Array) -> Array:
    """Over the last axis. The sum is taken in order, so that padding cannot change its rounding."""
    shifted = scores - scores.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).cumsum(-1)[..., -1:])


def best_of(scores: Array, count: int) -> Array:
    """The columns of each row's highest scores, best first."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1)[:, :count]
    order = np.argsort(-np.take_along_axis(scores, columns, 1), kind="stable")
    return np.take_along_axis(columns, order, 1)
