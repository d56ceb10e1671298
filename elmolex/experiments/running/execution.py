"""Doing one job in this process, whether Snakemake or a function call has asked for it."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elmolex import progress
from elmolex.errors import ElmolexError
from elmolex.experiments.stages.code import package_fingerprint
from elmolex.experiments.stages.description import UNFINISHED, Description
from elmolex.experiments.stages.events import Event, EventHandler, EventLog

_LEAST_FREE_BYTES = 1 << 18


@contextmanager
def accounted_for(job: Description) -> Iterator[None]:
    """The job counts as done only if the block succeeds."""
    events = EventLog(job.log)
    job.log.parent.mkdir(parents=True, exist_ok=True)
    events.add(Event("started"))
    # The source is read now, as it is imported: it may be edited while the job runs.
    receipt = job.make_receipt()
    package_fingerprint()
    # Snakemake would not miss a failed job's output while the old results after it are there.
    receipt.model_copy(update={"digest": UNFINISHED}).save(job.receipt)
    yield
    for path in filter(None, (job.receipt, job.receipt_copy)):
        receipt.save(path)
    events.add(Event("done"))


@contextmanager
def told_as_events(job: Description, *others: logging.Handler) -> Iterator[None]:
    """The package's messages go to the job's events, and not to the handlers that it had."""
    log = logging.getLogger("elmolex")
    before = log.handlers, log.propagate, log.level, progress.log.level
    log.handlers, log.propagate = [EventHandler(EventLog(job.log)), *others], False
    log.setLevel(logging.INFO)
    progress.log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.handlers, log.propagate = before[:2]
        log.setLevel(before[2])
        progress.log.setLevel(before[3])


def check_writable(folder: Path) -> None:
    """Now, and not after the training; and Snakemake would answer with a traceback."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(bytes(_LEAST_FREE_BYTES))
            probe.write(b"\0")
    except OSError as error:
        raise ElmolexError(f"{existing}: cannot be written to: {error.strerror}") from None
