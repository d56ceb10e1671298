"""What a job says of itself while it runs, as JSON Lines beside its log."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self

from elmolex.processes import lock_holder
from elmolex.progress import Progress

WATCHED = "ELMOLEX_WATCHED"
"""Set while a run shows its jobs' events. Otherwise a job's output goes to the terminal too."""
_PROGRESS_STEPS = 200
Kind = Literal["started", "progress", "note", "milestone", "warning", "error", "done", "failed"]


class Event(NamedTuple):
    kind: Kind
    text: str = ""
    done: float = 0
    total: int = 0


class EventLog:
    def __init__(self, log: Path) -> None:
        self.path, self.lock = log.with_suffix(".events"), log.with_suffix(".lock")
        self._last: Progress | None = None

    def add(self, event: Event) -> None:
        # On a full disk the work itself gives the better message.
        with suppress(OSError), self.path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(event) + "\n")

    def add_progress(self, progress: Progress) -> None:
        """Whole epochs, and a few steps between them."""
        step = progress.done - self._last.done if self._last else progress.total
        if progress.done % 1 == 0 or step >= progress.total / _PROGRESS_STEPS:
            self._last = progress
            self.add(Event("progress", progress.note, progress.done, progress.total))

    def read(self, start: int = 0) -> tuple[list[Event], int]:
        """The events from byte `start` on, and where the next will begin."""
        try:
            with self.path.open("rb") as stream:
                stream.seek(start)
                whole, newline, _ = stream.read().rpartition(b"\n")
        except FileNotFoundError:
            return [], start
        events = []
        for line in whole.splitlines():
            # A full disk leaves half a line.
            with suppress(ValueError):
                events.append(Event(*json.loads(line)))
        return events, start + len(whole + newline)

    @property
    def writer(self) -> str | None:
        """The job's process, while it is alive."""
        return lock_holder(self.lock)


class EventHandler(logging.Handler):
    """Turns the package's log records into events."""

    def __init__(self, events: EventLog) -> None:
        super().__init__()
        self._events = events

    def emit(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            self._events.add_progress(progress)
            return
        kind: Kind = "milestone" if getattr(record, "milestone", False) else "note"
        if record.levelno >= logging.WARNING:
            kind = "warning" if record.levelno == logging.WARNING else "error"
        self._events.add(Event(kind, record.getMessage()))


@dataclass
class Attempt:
    """The sum of a job's events since it last started."""

    state: Literal["waiting", "started", "done", "failed"] = "waiting"
    progress: Progress | None = None
    errors: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, events: EventLog) -> Self:
        attempt = cls()
        for event in events.read()[0]:
            attempt.add(event)
        return attempt

    def add(self, event: Event) -> None:
        match event.kind:
            case "started":
                self.state, self.progress, self.errors = "started", None, []
            case "progress":
                earlier = self.progress.note if self.progress else ""
                self.progress = Progress(event.done, event.total, event.text or earlier)
            case "error":
                self.errors.append(event.text)
            case "done":
                self.state = "done"
            case "failed":
                self.state, self.errors = "failed", self.errors or [event.text]
