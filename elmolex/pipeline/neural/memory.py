"""What depends only on a form is computed once, and kept for the forms met lately."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from elmolex.formats.sentence import Row
from elmolex.pipeline.neural.batch import CACHED_FORMS, Array, Arrays, integers
from elmolex.pipeline.neural.ensemble import Backend
from elmolex.pipeline.neural.parts import FormFeature


class Table(NamedTuple):
    """The vectors of some forms, by the name of the network's input."""

    column: str
    places: dict[str, int]
    vectors: Arrays

    def of(self, words: Sequence[Row]) -> Arrays:
        rows = integers(map(self.places.__getitem__, map(attrgetter(self.column), words)))
        return {name: table[rows] for name, table in self.vectors.items()}


class FormMemory:
    """For those features of one network that read the same column."""

    def __init__(self, backend: Backend, features: Sequence[FormFeature]) -> None:
        self._backend, self._features, self._column = backend, features, features[0].column
        self._known: dict[str, bytes] = {}
        """The features' vectors, end to end."""
        self._parts: dict[str, slice] = {}

    def recall(self, words: Sequence[Row]) -> Table:
        forms = dict.fromkeys(map(attrgetter(self._column), words))
        # A full memory is replaced and not emptied, as another thread may be reading it.
        if len(known := self._known) > CACHED_FORMS:
            known = self._known = {}
        new = sorted([form for form in forms if form not in known], key=len)
        for start in range(0, len(new), most := self._backend.forms_at_once):
            group = new[start : start + most]
            known.update(zip(group, map(np.ndarray.tobytes, self._embed(group)), strict=True))
        joined = np.frombuffer(b"".join(map(known.__getitem__, forms)), np.float32)
        table = joined.reshape(len(forms), -1)
        vectors = {name: table[:, part] for name, part in self._parts.items()}
        return Table(self._column, dict(zip(forms, range(len(forms)), strict=True)), vectors)

    def _embed(self, forms: list[str]) -> Array:
        embed = self._backend.embed_forms
        found = {f"features.{f.name}": embed(f.name, f.encode_forms(forms)) for f in self._features}
        ends = pairwise(accumulate((one.shape[1] for one in found.values()), initial=0))
        self._parts = {name: slice(*part) for name, part in zip(found, ends, strict=True)}
        return np.concatenate(list(found.values()), axis=1)
