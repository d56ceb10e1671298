"""The command that every rule calls, with a description, its threads and its parent.

The work is done in a child process. This one keeps its log, says how it ended even if it was
killed, and stops it when Snakemake is gone: UDPipe's training would let no thread do that.
"""

import gc
import multiprocessing
import os
import select
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elmolex.errors import naming
from elmolex.experiments.running.execution import accounted_for, told_as_events
from elmolex.experiments.stages.base import Stage
from elmolex.experiments.stages.description import Description
from elmolex.experiments.stages.events import WATCHED, Attempt, Event, EventLog
from elmolex.processes import end_with_parent, hold_lock, kill_with_children, start_clock
from elmolex.reporting import reported

_SECONDS_BETWEEN_LOOKS = 0.2


def main(description: str, threads: str, parent: str) -> None:
    # Imports make a million objects that last, and the collector would keep walking through them.
    gc.set_threshold(50_000)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    with reported():
        job = Description.model_validate_json(Path(description).read_bytes())
        stage, start_up, events = job.stage(), time.process_time(), EventLog(job.log)
        with hold_lock(events.lock, f"{job.label} is still at work"), accounted_for(job):
            _supervise(job, stage, int(threads), int(parent), start_up)


def _supervise(job: Description, stage: Stage, threads: int, parent: int, start_up: float) -> None:
    events, (reader, writer) = EventLog(job.log), os.pipe()
    worker = multiprocessing.get_context("fork").Process(
        target=_work, args=(job, stage, threads, writer, start_up)
    )
    worker.start()
    os.close(writer)
    last_line, label = "", None if os.environ.get(WATCHED) else _full_label(job)
    try:
        with naming(job.log), job.log.open("w", encoding="utf-8", buffering=1) as log:
            for line in _lines(reader, worker, parent):
                log.write(line + "\n")
                last_line = line.strip() or last_line
                if found := stage.progress_in(line):
                    events.add_progress(found)
                if label:
                    with suppress(BrokenPipeError):
                        print(f"[{label}] {line}", file=sys.stderr)
        worker.join()
    finally:
        if worker.pid and worker.is_alive():
            kill_with_children(worker.pid)
    if status := worker.exitcode:
        killed = f"killed by signal {-status}: cancelled, or out of time or memory"
        events.add(Event("failed", killed if status < 0 else last_line or f"exit status {status}"))
        if Attempt.of(events).state != "failed":
            # The disk is full.
            print(last_line, file=sys.stderr)
        sys.exit(1)


def _full_label(job: Description) -> str:
    """The description names no system: a new one that shares the job must not change it."""
    from elmolex.experiments.running.agenda import AGENDA, Agenda

    runs = (folder for folder in job.output.parents if (folder / AGENDA).exists())
    same = (one for run in runs for one in Agenda.load(run).jobs if run / one.output == job.output)
    return next((one.with_systems(job.label) for one in same), job.label)


def _lines(pipe: int, worker: multiprocessing.process.BaseProcess, parent: int) -> Iterator[str]:
    """Until the worker ends. A server that it has started may keep the pipe open."""
    pending = b""
    while True:
        if os.getppid() != parent:
            sys.exit(1)
        alive = worker.is_alive()
        if not select.select([pipe], [], [], _SECONDS_BETWEEN_LOOKS if alive else 0)[0]:
            if alive:
                continue
            break
        if not (data := os.read(pipe, 1 << 16)):
            break
        *lines, pending = (pending + data).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
    if pending:
        yield pending.decode(errors="replace")


def _work(job: Description, stage: Stage, threads: int, pipe: int, start_up: float) -> None:
    start_clock(start_up)
    end_with_parent()
    # Python's own handlers would wait for UDPipe to finish training.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(pipe, stream.fileno())
    with told_as_events(job), reported(), naming(job.output):
        stage.check_replaceable(job.output)
        stage.execute(job.output, threads)


if __name__ == "__main__":
    main(*sys.argv[1:])
