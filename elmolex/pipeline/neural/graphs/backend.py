"""A stored network, run as its graphs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from elmolex.errors import ElmolexError
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.batch import Array, Arrays, within
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.ensemble import SCORES
from elmolex.pipeline.neural.graphs.int8 import FEATURE_RANGE
from elmolex.pipeline.neural.graphs.session import Session
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.store.graphs import MAIN, member_prefix
from elmolex.store.network import read_description
from elmolex.store.weights import read_weights

_VALUES_AT_ONCE = 120_000
"""Of the words' vectors. What is made of more would not stay in the CPU's cache."""


def open_graphs(
    folder: Path, graphs: Collection[Path], vectors: Vectors | None, int8: bool
) -> Predictor:
    codec, weights = Codec.of(read_description(folder), vectors, None), read_weights(folder)
    paths, backends = {path.stem: path for path in graphs}, []
    for number, member in enumerate(codec.settings.members):
        names = [MAIN, *(f"features.{name}" for name in codec.features_of(member))]
        names += (f"heads.{name}" for name, head in codec.heads.items() if head.sample_query)
        sessions = {}
        for name in names:
            if (stem := member_prefix(number) + name) not in paths:
                raise ElmolexError(f"{folder}: the graph {stem} is missing; copy the model again")
            sessions[name] = Session(paths[stem], weights, int8 and name == MAIN)
        backends.append(GraphBackend(sessions))
    return Predictor(codec, backends)


class GraphBackend:
    """The main graph takes sentences of one length, as padding would change how sums are rounded.

    Every graph treats each sentence or row apart, so no result depends on the batch.
    """

    forms_at_once, words_at_once = 96, 1200

    def __init__(self, sessions: Mapping[str, Session]) -> None:
        self._main = sessions[MAIN]
        self._features, self._heads = within("features", sessions), within("heads", sessions)

    def embed_forms(self, feature: str, inputs: Arrays) -> Array:
        return self._features[feature](inputs)[0]

    def score(self, inputs: Arrays) -> Mapping[str, Any]:
        words = {f"features.{name}": self._vectors(name, inputs) for name in self._features}
        found, most = [], _VALUES_AT_ONCE // sum(one.shape[1] for one in words.values())
        lengths, alone = inputs["layout.mask"].sum(1).tolist(), set()
        for one in words.values() if self._main.is_int8 and len(lengths) > 1 else ():
            beyond = np.flatnonzero(np.abs(one) > FEATURE_RANGE) // one.shape[1]
            alone.update(inputs["layout.sentence_of_word"][beyond].tolist())
        for sentences, rows, length in _even_groups(lengths, alone, most):
            group = {key: one[rows].reshape(-1, length, one.shape[1]) for key, one in words.items()}
            if "styles" in inputs:
                group["styles"] = inputs["styles"][sentences]
            found.append(self._main(group))
        return {
            name: _stacked(parts, -np.inf if name.endswith(SCORES) else 0)
            for name, *parts in zip(self._main.outputs, *found, strict=True)
        }

    def follow_up(self, head: str, inputs: Mapping[str, Any]) -> Array:
        return self._heads[head](inputs)[0]

    def _vectors(self, feature: str, inputs: Arrays) -> Array:
        if (name := f"features.{feature}") in inputs:
            return inputs[name]
        return self.embed_forms(feature, within(name, inputs))


def _even_groups(
    lengths: Sequence[int], alone: Collection[int], most_words: int
) -> Iterator[tuple[slice, slice, int]]:
    """Neighbours of one length: their places among the sentences and the words, and that length."""
    first = word = 0
    for end, length in enumerate(lengths, 1):
        words = (end - first) * length
        may_go_on = words + length <= most_words and end not in alone and end - 1 not in alone
        if not (may_go_on and end < len(lengths) and lengths[end] == length):
            yield slice(first, end), slice(word, word + words), length
            first, word = end, word + words


def _stacked(parts: Sequence[Array], padding: float) -> Array:
    """Along the first axis. The second is padded, where it has a place for each word."""
    if len(parts) == 1:
        return parts[0]
    if len(widths := {part.shape[1] for part in parts}) == 1:
        return np.concatenate(parts)
    whole = np.full((sum(map(len, parts)), max(widths), *parts[0].shape[2:]), padding, np.float32)
    for start, part in zip(accumulate(map(len, parts), initial=0), parts, strict=False):
        whole[start : start + len(part), : part.shape[1]] = part
    return whole
