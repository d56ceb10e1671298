"""Showing a run's progress: live bars on a terminal, and a few plain lines anywhere else."""

import sys
import time
from pathlib import Path
from typing import Protocol

from rich import progress as bars
from rich.console import Console

from elmolex.progress import Progress

_LINES_FOR_TRAINING, _MOST_LINES_A_JOB = 20, 5
_OVERALL_STEPS = 10


class Display(Protocol):
    """A job is known by its log."""

    def say(self, text: str) -> None: ...

    def started(self, job: Path, label: str, trains: bool) -> None: ...

    def progress(self, job: Path, label: str, progress: Progress) -> None: ...

    def ended(self, job: Path, label: str, succeeded: bool) -> None: ...

    def overall(self, share: float, jobs_done: int, jobs: int) -> None: ...

    def close(self) -> None: ...


def open_display(training_jobs: int) -> Display:
    console = Console(stderr=True)
    return Bars(console) if sys.stderr.isatty() and console.is_interactive else Lines(training_jobs)


class Lines:
    """The fewer the training jobs, the more is said of each."""

    def __init__(self, training_jobs: int) -> None:
        self._lines_a_job = min(_MOST_LINES_A_JOB, _LINES_FOR_TRAINING // max(1, training_jobs))
        self._began: dict[Path, float] = {}
        self._first_seen: dict[Path, tuple[float, float]] = {}
        self._step_shown: dict[Path, int] = {}
        self._overall_shown, self._start = 0, time.monotonic()

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def started(self, job: Path, label: str, trains: bool) -> None:
        if trains:
            self._began[job] = time.monotonic()

    def progress(self, job: Path, label: str, progress: Progress) -> None:
        done, total, note = progress
        since, at = self._first_seen.setdefault(job, (time.monotonic(), done))
        step = int((self._lines_a_job - 1) * done / total)
        if self._lines_a_job < 2 or done % 1 or done == total or not done:
            return
        if step > self._step_shown.get(job, -1):
            self._step_shown[job] = step
            left = _time_left(since, done - at, total - done)
            self.say(", ".join(filter(None, (f"{label}: epoch {done:.0f}/{total}", note, left))))

    def ended(self, job: Path, label: str, succeeded: bool) -> None:
        if succeeded and self._lines_a_job and job in self._began:
            self.say(f"{label}: done in {_duration(time.monotonic() - self._began[job])}")

    def overall(self, share: float, jobs_done: int, jobs: int) -> None:
        step = int(_OVERALL_STEPS * share)
        if self._lines_a_job < 2 and self._overall_shown < step < _OVERALL_STEPS:
            self._overall_shown = step
            left = _time_left(self._start, share, 1 - share)
            self.say(", ".join(filter(None, (f"{jobs_done} of {jobs} jobs are done", left))))

    def close(self) -> None:
        pass


class Bars:
    def __init__(self, console: Console) -> None:
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.TextColumn("{task.fields[state]}", markup=False),
            console=console,
            transient=True,
            refresh_per_second=3,
            redirect_stdout=False,
        )
        self._overall = self._bars.add_task("all", total=1, state="")
        self._tasks: dict[Path, bars.TaskID] = {}
        self._first_seen: dict[Path, tuple[float, float]] = {}
        self._start = time.monotonic()
        self._bars.start()

    def say(self, text: str) -> None:
        self._bars.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def started(self, job: Path, label: str, trains: bool) -> None:
        if job not in self._tasks:
            self._tasks[job] = self._bars.add_task(label, total=None, state="")

    def progress(self, job: Path, label: str, progress: Progress) -> None:
        done, total, note = progress
        since, at = self._first_seen.setdefault(job, (time.monotonic(), done))
        parts = f"epoch {int(done)}/{total}", _time_left(since, done - at, total - done), note
        state = ", ".join(filter(None, parts))
        self._bars.update(self._tasks[job], completed=done, total=total, state=state)

    def ended(self, job: Path, label: str, succeeded: bool) -> None:
        self._first_seen.pop(job, None)
        self._bars.remove_task(self._tasks.pop(job))

    def overall(self, share: float, jobs_done: int, jobs: int) -> None:
        parts = f"{jobs_done}/{jobs} jobs", _time_left(self._start, share, 1 - share)
        self._bars.update(self._overall, completed=share, state=", ".join(filter(None, parts)))

    def close(self) -> None:
        self._bars.stop()


def _time_left(since: float, done: float, left: float) -> str:
    """Empty until there is enough to go by."""
    spent = time.monotonic() - since
    if spent < 2 or done < left / 200:
        return ""
    return f"about {_duration(spent * left / max(done, 1e-9))} left"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
