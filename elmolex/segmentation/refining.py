"""UDPipe's segmentation, with words or sentences decided again by a network or by ICU."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex

from elmolex.segmentation.refining_units import (
    Span,
    Unit,
    boundaries_at,
    cut,
    grouped_spans,
    windows,
)
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.udpipe import LONGEST_SENTENCE, Segment, Segmented
from elmolex.segmentation.units import UNSPACED, Boundary

_UNSPACED_RUN = regex.compile(f"{UNSPACED}+")


@dataclass(frozen=True)
class Refiner:
    udpipe: Callable[[str], Segmented]
    classify: Callable[[Sequence[list[Unit]]], None]
    """Sets the `boundary` of every unit."""
    refinement: Refinement

    def __call__(self, text: str, sentences: Segmented) -> Segmented:
        """The `sentences` are those that UDPipe found."""
        text = " ".join(text.split())
        spans = _spans(text, sentences)
        known = {
            span: segment
            for group in zip(spans, sentences, strict=True)
            for span, segment in zip(*group, strict=True)
        }
        units = cut(text, known)
        given = boundaries_at(spans)
        allowed = _allowed_by_icu(text) if self.refinement.dictionary else {}
        if self.refinement.words or self.refinement.sentences:
            parts = list(windows(units))
            self.classify([window.units for window in parts])
            units = [unit for window in parts for unit in window.units[window.own]]
        for unit in units:
            choices = allowed.get(unit.end, ("token", "sentence", "none"))
            unit.boundary = self._decide(unit, given.get(unit.end, "none"), choices)
        return [
            [known.get((a, b)) or self._token(text[a:b]) for a, b in tokens]
            for tokens in _join(units)
        ]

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


def _spans(text: str, sentences: Sequence[Sequence[Segment]]) -> list[list[Span]]:
    return grouped_spans(text, [[segment.form for segment in one] for one in sentences])


def _allowed_by_icu(text: str) -> dict[int, tuple[Boundary, ...]]:
    """The boundaries that may stand at each place in or beside a run of an unspaced script."""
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
