"""Doing a plan's jobs by calling their stages, in this process or in a pool of them."""

import gc
import logging
import multiprocessing
import os
import signal
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

from elmolex.errors import ElmolexError, naming
from elmolex.experiments.planning.plan import CHECKS, Plan
from elmolex.experiments.running.agenda import Agenda
from elmolex.experiments.running.execution import accounted_for, told_as_events
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.running.monitor import Monitor
from elmolex.experiments.stages.description import Description
from elmolex.experiments.stages.events import EventLog
from elmolex.processes import end_with_parent, start_clock

_SECONDS_BETWEEN_LOOKS = 0.5


def make(plan: Plan, targets: Collection[Path], workers: int | None, verbose: bool) -> None:
    """Do what is not done yet, with the checks first. With no `workers`, in this process."""
    freshness, jobs = Freshness(plan), plan.jobs
    pending = freshness.pending(targets)
    # The check of a fold's lexicon waits for the fold, so it cannot be among the first.
    checks = [
        job
        for job in pending
        if all(isinstance(jobs.by_output[one], CHECKS) for one in jobs.leading_to(job))
    ]
    order = TopologicalSorter[Path]()
    for job in filter(pending.__contains__, jobs.by_output):
        # An interrupted run must not take it for done, once a job before it has been redone.
        jobs.receipt(job).unlink(missing_ok=True)
        EventLog(jobs.log(job)).path.unlink(missing_ok=True)
        order.add(job, *pending.intersection(jobs.inputs(job)), *(() if job in checks else checks))
    monitor = Monitor(plan.run, Agenda.of(plan, pending), map(jobs.log, pending), True, verbose)
    with ExitStack() as running:
        running.callback(monitor.stop)
        if workers:
            _in_pool(running.enter_context(_pool(workers)), order, plan, freshness, monitor)
            return
        from elmolex.network.runtime import torch_state_kept

        running.enter_context(torch_state_kept())
        running.callback(gc.set_threshold, *gc.get_threshold())
        for job in order.static_order():
            monitor.follow(jobs.log(job))
            _execute(freshness.describe(job), plan.estimates.threads(job))


def _in_pool(
    pool: ProcessPoolExecutor,
    order: TopologicalSorter[Path],
    plan: Plan,
    freshness: Freshness,
    monitor: Monitor,
) -> None:
    started: dict[Future[None], Path] = {}
    order.prepare()
    while order.is_active():
        for job in order.get_ready():
            arguments = freshness.describe(job), plan.estimates.threads(job)
            started[pool.submit(_execute_in_worker, *arguments)] = job
            monitor.follow(plan.jobs.log(job))
        for future in wait(started, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            future.result()
            order.done(started.pop(future))
        for job in started.values():
            _note_printed_progress(plan, job)


def _note_printed_progress(plan: Plan, job: Path) -> None:
    """UDPipe only prints its progress, and lets no thread of its own process run meanwhile."""
    log, stage = plan.jobs.log(job), plan.jobs.by_output[job]
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    if progress := next(filter(None, map(stage.progress_in, reversed(lines))), None):
        EventLog(log).add_progress(progress)


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    """Its processes are new ones, as neither torch's threads nor CUDA survive a fork."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            yield pool
        except BrokenProcessPool:
            raise ElmolexError("a training process was killed, or is out of memory") from None
        finally:
            # The pool would wait for its running jobs, which can take hours.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def _start_worker() -> None:
    end_with_parent()
    # Imports make a million objects that last, and the collector would keep walking them.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _execute_in_worker(job: Description, threads: int) -> None:
    job.log.parent.mkdir(parents=True, exist_ok=True)
    with job.log.open("ab") as log:
        log.truncate(0)
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    _execute(job, threads)


def _execute(job: Description, threads: int) -> None:
    start_clock()
    with accounted_for(job), closing(logging.FileHandler(job.log, encoding="utf-8")) as to_file:
        to_file.setLevel(logging.INFO)
        with told_as_events(job, to_file), naming(job.output):
            job.stage().execute(job.output, threads)
