"""Input from an open pipe, which is answered whenever the writer pauses."""

import io
import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from queue import Empty, Queue
from typing import Any, TypeVar

from elmolex.formats.sources import Source

T = TypeVar("T")
Readiness = Callable[[float], bool]
"""Waits at most so many seconds for more input, and says whether it came."""

LINE = re.compile(r"\s*+[^\n]++\n")
PARAGRAPH = re.compile(r"\s*+.*?\n[^\S\n]*+\n\s*+", re.DOTALL)
_SECONDS_OF_PATIENCE = 0.05
_LONGEST_UNIT = 1 << 17
_PIECE_BYTES, _PIECES_AHEAD = 1 << 16, 16


class _Arrivals(io.RawIOBase):
    """A stream that a thread reads ahead, as Windows cannot `select` a pipe."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._queue: Queue[bytes | OSError] = Queue(_PIECES_AHEAD)
        self._next: bytes | OSError | None = None
        threading.Thread(target=self._read_ahead, daemon=True).start()

    def _read_ahead(self) -> None:
        # Not through `sys.stdin`, whose lock would be held at a fork and at exit.
        try:
            while piece := os.read(self._descriptor, _PIECE_BYTES):
                self._queue.put(piece)
            self._queue.put(b"")
        except OSError as error:
            self._queue.put(error)

    def ready(self, seconds: float | None) -> bool:
        if self._next is None:
            with suppress(Empty):
                self._next = self._queue.get(timeout=seconds)
        return self._next is not None

    def readinto(self, buffer: Any) -> int:
        self.ready(None)
        if isinstance(self._next, OSError):
            raise self._next
        if not self._next:
            return 0
        size = min(len(buffer), len(self._next))
        buffer[:size], self._next = self._next[:size], self._next[size:] or None
        return size

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor


def standard_input_readiness() -> Readiness | None:
    """`None` if it is a file, which keeps no reader waiting. Else `sys.stdin` is replaced."""
    try:
        descriptor = sys.stdin.fileno()
    except OSError:
        return None
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        return None
    arrivals = _Arrivals(descriptor)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(arrivals), "utf-8")
    return arrivals.ready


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
