"""The folder in which `train`, `get` and `review` run the workflow."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config
from elmolex.formats.files import written_whole
from elmolex.processes import hold_lock, lock_files, lock_holder

log = logging.getLogger(__name__)
SUFFIX, LOG = ".work", "snakemake.log"
CONFIG = "elmolex-train.json"
"""Written first and removed last: it is what shows the folder to be ELMoLex's."""
_LOCK = "lock"
_RUNS = ("results/runs/train", "results/runs/review")


def beside(model: Path) -> Path:
    return model.with_name(model.name + SUFFIX)


def is_own(work: Path) -> bool:
    return (work / CONFIG).is_file()


def holder(work: Path) -> str | None:
    """The process that is at work there, if any."""
    return lock_holder(work / _LOCK)


@contextmanager
def claimed(work: Path, config: Config) -> Iterator[None]:
    """Make the folder, or take over the one that an interrupted run left."""
    if not is_own(work):
        if os.path.lexists(work) and (not work.is_dir() or any(work.iterdir())):
            cause = "is not ELMoLex's, and is in the way of the work folder"
            raise ElmolexError(f"{work} {cause}; move it away")
        work.mkdir(parents=True, exist_ok=True)
        (work / CONFIG).touch()
    with hold_lock(work / _LOCK, f"another `elmolex {config.experiment}` is at work in {work}"):
        # One model must not be part old code's and part new.
        values = config.model_dump(mode="json", exclude_unset=True) | {"redo_outdated": True}
        with written_whole(work / CONFIG) as partial:
            partial.write_text(json.dumps(values), encoding="utf-8")
        yield


def clear(work: Path) -> None:
    """Remove what the workflow wrote, and the folder unless a user has put something in it."""
    for folder in (work / name for name in (*_RUNS, ".snakemake")):
        if folder.is_dir() and not folder.is_symlink():
            shutil.rmtree(folder)
    for file in (work / LOG, *lock_files(work / _LOCK), work / CONFIG):
        file.unlink(missing_ok=True)
    for folder in (work / "results/runs", work / "results", work):
        with suppress(OSError):
            folder.rmdir()
    if work.exists() and (left := sorted(path.name for path in work.iterdir())):
        log.info("%s is kept for what ELMoLex did not write: %s", work, ", ".join(left))
