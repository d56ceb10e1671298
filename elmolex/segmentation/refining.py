"""UDPipe's segmentation, with words or sentences decided again by a network or by ICU."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise

import regex

from elmolex.errors import require_library
from elmolex.formats.rawtext import find_spans
from elmolex.formats.sentence import Row
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.udpipe import LONGEST_SENTENCE, Segment, Segmented
from elmolex.segmentation.units import GLUED, UNSPACED, Boundary

Span = tuple[int, int]
_UNSPACED_RUN = regex.compile(f"{UNSPACED}+")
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


@dataclass(frozen=True)
class Refiner:
    udpipe: Callable[[str], Segmented]
    classify: Callable[[Sequence[list[Unit]]], None]
    """Sets the `boundary` of every unit."""
    refinement: Refinement

    def __call__(self, text: str, sentences: Segmented) -> Segmented:
        """The `sentences` are those that UDPipe found."""
        text = " ".join(text.split())
        spans = grouped_spans(text, [[segment.form for segment in one] for one in sentences])
        known = dict(zip(chain(*spans), chain(*sentences), strict=True))
        units = _cut(text, known)
        given = boundaries_at(spans)
        allowed = _allowed_by_icu(text) if self.refinement.dictionary else {}
        if self.refinement.words or self.refinement.sentences:
            units = self._classified(units)
        for unit in units:
            choices = allowed.get(unit.end, ("token", "sentence", "none"))
            unit.boundary = self._decide(unit, given.get(unit.end, "none"), choices)
        return [
            [known.get((a, b)) or self._token(text[a:b]) for a, b in tokens]
            for tokens in _join(units)
        ]

    def _classified(self, units: Sequence[Unit]) -> list[Unit]:
        """Each window holds copies, so that what is predicted in its margins is lost."""
        starts, windows, own = [unit.start for unit in units], [], []
        for place in range(0, starts[-1] + 1 if units else 0, _WINDOW):
            left, first, last, right = (
                bisect_left(starts, place + offset)
                for offset in (-_MARGIN, 0, _WINDOW, _WINDOW + _MARGIN)
            )
            if first < last:
                windows.append(list(map(replace, units[left:right])))
                own += windows[-1][first - left : last - left]
        self.classify(windows)
        return own

    def _decide(self, unit: Unit, by_udpipe: Boundary, allowed: Sequence[Boundary]) -> Boundary:
        token = unit.boundary if self.refinement.words else by_udpipe
        sentence = unit.boundary if self.refinement.sentences else by_udpipe
        if token == "none" and "none" in allowed:
            return "none"
        return "sentence" if sentence == "sentence" and "sentence" in allowed else allowed[0]

    def _token(self, form: str) -> Segment:
        """UDPipe splits a multiword token by its form alone."""
        first = self.udpipe(form)[0][0]
        return first if first.form == form else Segment(form)


def _cut(text: str, spans: Iterable[Span]) -> list[Unit]:
    """Runs of letters, runs of digits and single other characters, cut again at `spans`' edges.

    Whitespace in `text` must be single spaces.
    """
    edges = {edge for span in (*spans, *(m.span() for m in _UNIT.finditer(text))) for edge in span}
    return [
        Unit("_", text[a:b], misc=GLUED if text[b : b + 1].strip() else "_", start=a)
        for a, b in pairwise(sorted(edges))
        if text[a:b] != " "
    ]


def grouped_spans(text: str, sentences: Sequence[Sequence[str]]) -> list[list[Span]]:
    spans = find_spans(text, (form for forms in sentences for form in forms))
    return [spans[a:b] for a, b in pairwise(accumulate(map(len, sentences), initial=0))]


def boundaries_at(sentences: Sequence[Sequence[Span]]) -> dict[int, Boundary]:
    tokens: dict[int, Boundary] = {end: "token" for spans in sentences for _, end in spans}
    return tokens | {spans[-1][1]: "sentence" for spans in sentences}


def _allowed_by_icu(text: str) -> dict[int, tuple[Boundary, ...]]:
    """The boundaries that may stand at each place in or beside a run of an unspaced script."""
    require_library("icu4py", "this model's segmenter")
    from icu4py.breakers import WordBreaker

    allowed: dict[int, tuple[Boundary, ...]] = {}
    for run in _UNSPACED_RUN.finditer(text):
        start, end = run.span()
        allowed |= dict.fromkeys(range(start, end), ("none",))
        breaks = accumulate(map(len, WordBreaker(run[0], "und")), initial=start)
        allowed |= dict.fromkeys(breaks, ("token",))
        before = start - (text[start - 1 : start] == " ")
        allowed |= dict.fromkeys((before, end), ("token", "sentence"))
    return allowed


def _join(units: Sequence[Unit]) -> Iterator[list[Span]]:
    tokens: list[Span] = []
    start = None
    for unit in units:
        start = unit.start if start is None else start
        last = unit is units[-1]
        if unit.boundary != "none" or last:
            tokens.append((start, unit.end))
            start = None
            if unit.boundary == "sentence" or last or len(tokens) == LONGEST_SENTENCE:
                yield tokens
                tokens = []
