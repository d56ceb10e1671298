"""Input from an open pipe, which is answered whenever the writer pauses."""

import os
import re
import select
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from elmolex.formats.sources import Source

T = TypeVar("T")
Readiness = Callable[[float], bool]
"""Waits at most so many seconds for more input, and says whether it came."""

LINE = re.compile(r"\s*+[^\n]++\n")
PARAGRAPH = re.compile(r"\s*+.*?\n[^\S\n]*+\n\s*+", re.DOTALL)
_SECONDS_OF_PATIENCE = 0.05
_LONGEST_UNIT = 1 << 17


def standard_input_readiness() -> Readiness | None:
    """`None` if standard input is a file, which never keeps its reader waiting."""
    try:
        descriptor = sys.stdin.fileno()
    except OSError:
        return None
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        return None
    return lambda seconds: bool(select.select([descriptor], [], [], seconds)[0])


class Pipe:
    """Text in whole lines or paragraphs, which knows when the next one has yet to arrive."""

    def __init__(self, chunks: Iterable[str], unit: re.Pattern[str], ready: Readiness) -> None:
        self._chunks, self._unit, self._ready = iter(chunks), unit, ready
        self._buffer, self._position = "", 0
        self._between_units = True
        self._waited = 0.0
        self.offset, self.line = 0, 1
        """Of the text that has not been handed on."""

    def __iter__(self) -> Iterator[str]:
        while True:
            unit = self._unit.match(self._buffer, self._position)
            if not unit and self._has_room() and self._read():
                continue
            text = unit[0] if unit else self._buffer[self._position :]
            if not text:
                return
            self._between_units = bool(unit)
            self._position += len(text)
            self.offset, self.line = self.offset + len(text), self.line + text.count("\n")
            yield text

    def _has_room(self) -> bool:
        return len(self._buffer) - self._position < _LONGEST_UNIT

    def _read(self) -> bool:
        chunk = next(filter(None, self._chunks), "")
        self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return bool(chunk)

    def _has_paused(self) -> bool:
        """Short waits add up, so that a steady trickle is answered too."""
        while self._between_units and not self._unit.match(self._buffer, self._position):
            if not self._ready(0):
                started = time.monotonic()
                arrived = self._ready(max(0, _SECONDS_OF_PATIENCE - self._waited))
                self._waited += time.monotonic() - started
                if not arrived:
                    return True
            if not (self._has_room() and self._read()):
                break
        return False

    def until_pause(self, first: T, rest: Iterator[T]) -> Iterator[T]:
        """Of the items that are read from this pipe."""
        self._waited = 0.0
        for item in chain([first], rest):
            yield item
            if self._has_paused():
                return


def in_parts(source: Source, ready: Readiness) -> Iterator[Source | None]:
    """One document, cut between lines or paragraphs by a `None` wherever its writer pauses."""
    pipe = Pipe(source.chunks, LINE if source.kind in ("lines", "tokens") else PARAGRAPH, ready)
    if source.kind == "conllu":
        # One reader takes all parts, as it keeps the file's layout and counts its lines.
        for first in (sentences := replace(source, chunks=pipe).read_conllu()):
            yield from (replace(source, sentences=pipe.until_pause(first, sentences)), None)
            source = replace(source, continued=True)
    else:
        for chunk in (chunks := iter(pipe)):
            yield from (replace(source, chunks=pipe.until_pause(chunk, chunks)), None)
            source = replace(source, start=pipe.offset, line=pipe.line, continued=True)
