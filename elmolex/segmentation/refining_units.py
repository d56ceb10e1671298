"""Running text cut at every place where a token may end, for the refiner to join up again."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from elmolex.formats.rawtext import find_spans
from elmolex.formats.sentence import Row
from elmolex.segmentation.units import UNSPACED, Boundary

Span = tuple[int, int]

_UNIT = regex.compile(rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]+|\d+|[^ ][\p{{M}}\u200d]*", regex.V1)
# In characters. The transformer reads a window's margins only as context.
_WINDOW, _MARGIN = 400, 50


@dataclass(slots=True)
class Unit(Row):
    boundary: Boundary = "none"
    """What ends with this unit."""
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.form)


class Window(NamedTuple):
    units: list[Unit]
    own: slice
    """The units that are not margin."""


def cut(text: str, spans: Iterable[Span]) -> list[Unit]:
    """Runs of letters, runs of digits and single other characters, cut again at `spans`' edges.

    Whitespace in `text` must be single spaces.
    """
    edges = {edge for span in (*spans, *(m.span() for m in _UNIT.finditer(text))) for edge in span}
    return [
        Unit("_", text[a:b], misc="SpaceAfter=No" if text[b : b + 1].strip() else "_", start=a)
        for a, b in pairwise(sorted(edges))
        if text[a:b] != " "
    ]


def windows(units: Sequence[Unit]) -> Iterator[Window]:
    """Each holds copies, so that what is predicted in a margin is lost."""
    starts = [unit.start for unit in units]
    for place in range(0, starts[-1] + 1 if units else 0, _WINDOW):
        left, first, last, right = (
            bisect_left(starts, place + offset)
            for offset in (-_MARGIN, 0, _WINDOW, _WINDOW + _MARGIN)
        )
        if first < last:
            yield Window(list(map(replace, units[left:right])), slice(first - left, last - left))


def grouped_spans(text: str, sentences: Sequence[Sequence[str]]) -> list[list[Span]]:
    spans = find_spans(text, (form for forms in sentences for form in forms))
    return [spans[a:b] for a, b in pairwise(accumulate(map(len, sentences), initial=0))]


def boundaries_at(sentences: Sequence[Sequence[Span]]) -> dict[int, Boundary]:
    tokens: dict[int, Boundary] = {end: "token" for spans in sentences for _, end in spans}
    return tokens | {spans[-1][1]: "sentence" for spans in sentences}
