"""A stored network, run as its graphs."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from elmolex.errors import ElmolexError
from elmolex.lexicon.vectors import Vectors
from elmolex.pipeline.neural.batch import Array, Arrays, within
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.ensemble import SCORES
from elmolex.pipeline.neural.graphs.session import Session
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.store.graphs import MAIN
from elmolex.store.network import read_description
from elmolex.store.weights import read_weights


def open_graphs(
    folder: Path, graphs: Collection[Path], vectors: Vectors | None, int8: bool
) -> Predictor:
    codec, weights = Codec.of(read_description(folder), vectors, None), read_weights(folder)
    needed = {MAIN, *(f"features.{name}" for name in codec.features)}
    needed.update(f"heads.{name}" for name, head in codec.heads.items() if head.sample_query)
    if lacking := sorted(needed - {path.stem for path in graphs}):
        raise ElmolexError(f"{folder}: the graph {lacking[0]} is missing; copy the model again")
    sessions = {path.stem: Session(path, weights, int8 and path.stem == MAIN) for path in graphs}
    return Predictor(codec, [GraphBackend(sessions)])


class GraphBackend:
    """int8 scales a whole call at once, so the main graph takes one sentence a call.

    The others, in fp32, treat each row apart. So no result depends on the batch.
    """

    forms_at_once = 96

    def __init__(self, sessions: Mapping[str, Session]) -> None:
        self._main = sessions[MAIN]
        self._features, self._heads = within("features", sessions), within("heads", sessions)

    def embed_forms(self, feature: str, inputs: Arrays) -> Array:
        return self._features[feature](inputs)[0]

    def score(self, inputs: Arrays) -> Mapping[str, Any]:
        words = {f"features.{name}": self._vectors(name, inputs) for name in self._features}
        lengths, found = inputs["layout.mask"].sum(1).tolist(), []
        for number, (start, end) in enumerate(pairwise(accumulate(lengths, initial=0))):
            sentence = {name: one[start:end] for name, one in words.items()}
            if "styles" in inputs:
                sentence["styles"] = inputs["styles"][number : number + 1]
            found.append(self._main(sentence))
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
