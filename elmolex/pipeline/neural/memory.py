"""What depends only on a form is computed once, and kept for the forms met lately."""

from collections.abc import Sequence
from itertools import accumulate, filterfalse, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from elmolex.formats.sentence import Row
from elmolex.pipeline.neural.batch import Array, Arrays
from elmolex.pipeline.neural.ensemble import Backend
from elmolex.pipeline.neural.parts import FormFeature

_MOST_FORMS = 16_000


class Table(NamedTuple):
    """The features' vectors of each form, end to end, and which part is which input."""

    column: str
    known: dict[str, bytes]
    parts: dict[str, slice]

    def of(self, words: Sequence[Row]) -> Arrays:
        joined = bytearray().join(map(self.known.__getitem__, map(attrgetter(self.column), words)))
        vectors = np.frombuffer(joined, np.float32).reshape(len(words), -1)
        return {name: vectors[:, part] for name, part in self.parts.items()}


class FormMemory:
    """For those features of one network that read the same column."""

    def __init__(self, backend: Backend, features: Sequence[FormFeature]) -> None:
        self._backend, self._features, self._column = backend, features, features[0].column
        self._known: dict[str, bytes] = {}
        self._parts: dict[str, slice] = {}

    def recall(self, words: Sequence[Row]) -> Table:
        # A full memory is replaced, as another thread may be reading it. Common forms come early.
        if len(known := self._known) > _MOST_FORMS:
            known = self._known = dict(list(known.items())[: _MOST_FORMS // 2])
        forms = filterfalse(known.__contains__, map(attrgetter(self._column), words))
        new = sorted(dict.fromkeys(forms), key=len)
        for start in range(0, len(new), most := self._backend.forms_at_once):
            group = new[start : start + most]
            known.update(zip(group, map(np.ndarray.tobytes, self._embed(group)), strict=True))
        return Table(self._column, known, self._parts)

    def _embed(self, forms: list[str]) -> Array:
        embed = self._backend.embed_forms
        found = {f"features.{f.name}": embed(f.name, f.encode_forms(forms)) for f in self._features}
        ends = pairwise(accumulate((one.shape[1] for one in found.values()), initial=0))
        self._parts = {name: slice(*part) for name, part in zip(found, ends, strict=True)}
        return np.concatenate(list(found.values()), axis=1)
