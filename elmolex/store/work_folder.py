"""The folder in which `train`, `get` and `review` keep their stages."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.processes import hold_lock, lock_files, lock_holder

log = logging.getLogger(__name__)
SUFFIX, RUN = ".work", "run"
_MARK = "elmolex-train.json"
"""Written first and removed last: it is what shows the folder to be ELMoLex's."""
_LOCK = "lock"


def beside(model: Path) -> Path:
    return model.with_name(model.name + SUFFIX)


def is_own(work: Path) -> bool:
    return (work / _MARK).is_file()


def holder(work: Path) -> str | None:
    """The process that is at work there, if any."""
    return lock_holder(work / _LOCK)


@contextmanager
def claimed(work: Path, command: str) -> Iterator[None]:
    """Make the folder, or take over the one that an interrupted run left."""
    if not is_own(work):
        if os.path.lexists(work) and (not work.is_dir() or any(work.iterdir())):
            cause = "is not ELMoLex's, and is in the way of the work folder"
            raise ElmolexError(f"{work} {cause}; move it away")
        work.mkdir(parents=True, exist_ok=True)
        (work / _MARK).touch()
    with hold_lock(work / _LOCK, f"another `elmolex {command}` is at work in {work}"):
        yield


def clear(work: Path) -> None:
    """Remove what training wrote, and the folder unless a user has put something in it."""
    if (run := work / RUN).is_dir() and not run.is_symlink():
        shutil.rmtree(run)
    for file in (*lock_files(work / _LOCK), work / _MARK):
        file.unlink(missing_ok=True)
    with suppress(OSError):
        work.rmdir()
    if work.exists() and (left := sorted(path.name for path in work.iterdir())):
        log.info("%s is kept for what ELMoLex did not write: %s", work, ", ".join(left))
