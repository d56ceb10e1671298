"""Locks that go when their process is killed, as Snakemake's own does not."""

import fcntl
from typing import IO, Any


def try_lock(file: IO[Any], shared: bool = False) -> bool:
    """False if another process holds it. It lasts while the file is open."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except OSError as error:
        # Some cluster file systems have no locks, and refuse with another error.
        return not isinstance(error, BlockingIOError)
    return True
