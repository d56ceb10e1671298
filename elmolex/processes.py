"""Cores, clocks, and the locks and children that end with their process, even if it is killed.

Parsing asks only for cores and memory, so the libraries are imported where they are used.
"""

import ctypes
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from elmolex.errors import ElmolexError

_PR_SET_PDEATHSIG, _M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = 1, -1, -3
# `lock_holder` takes a lock for a moment to test it, and others must outlast that.
_SECONDS_TO_TAKE, _SECONDS_TO_TEST = 0.5, 0.05
_clock_start = 0.0


def all_cores() -> int:
    """Those that a scheduler or `taskset` allows."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def keep_freed_memory(most_bytes: int = 1 << 25) -> None:
    """glibc hands each freed array back to the kernel; faulting it in again costs up to a tenth."""
    with suppress(AttributeError, OSError, TypeError):
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, most_bytes)


def cpu_seconds() -> float:
    """Of the job that this process is doing."""
    return time.process_time() - _clock_start


def start_clock(spent: float = 0) -> None:
    """A job begins. `spent` is what another process has done for it, such as starting Python."""
    global _clock_start
    _clock_start = time.process_time() - spent


def lock_files(path: Path) -> tuple[Path, Path]:
    """The lock, whose contents are `filelock`'s, and the note that names its holder."""
    return path, path.with_name(f"{path.name}.holder")


def hold_lock(path: Path, refusal: str) -> ExitStack:
    """The lock lasts until the result is closed."""
    from filelock import FileLock, Timeout

    held, (_, note) = ExitStack(), lock_files(path)
    try:
        held.enter_context(FileLock(path, _SECONDS_TO_TAKE, thread_local=False))
    except Timeout:
        raise ElmolexError(f"{refusal}: {lock_holder(path) or 'it has just ended'}") from None
    except OSError as error:
        raise ElmolexError(f"{path}: cannot be locked: {error.strerror}") from None
    held.callback(note.unlink, missing_ok=True)
    # On a full disk the work itself gives the better message.
    with suppress(OSError):
        note.write_text(f"process {os.getpid()} on {socket.gethostname()}", encoding="utf-8")
    return held


def lock_holder(path: Path) -> str | None:
    """Such as `process 4711 on node3`, or `None` if the lock is free."""
    from filelock import FileLock, Timeout

    if not path.exists():
        return None
    try:
        with FileLock(path, _SECONDS_TO_TEST):
            return None
    except Timeout:
        return _noted_holder(path) or "an unknown process"
    except OSError:
        # Another user's lock cannot be tested.
        return _noted_holder(path)


def _noted_holder(path: Path) -> str | None:
    with suppress(OSError):
        return lock_files(path)[1].read_text(encoding="utf-8")
    return None


def kill_with_children(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


def end_with_parent() -> None:
    """On Linux the kernel kills this process with its parent, even in the middle of native code."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
