"""Locks and child processes that end when their process does, even if it is killed."""

import ctypes
import fcntl
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from elmolex.errors import ElmolexError

_PR_SET_PDEATHSIG = 1


def hold_lock(path: Path, refusal: str) -> IO[str]:
    """The lock lasts while the returned file is open. The file names the process that holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.open("a+", encoding="utf-8")
    if not _try_lock(lock, fcntl.LOCK_EX, patient=True):
        lock.close()
        raise ElmolexError(f"{refusal}: {lock_holder(path) or 'it has just ended'}")
    lock.truncate(0)
    # On a full disk the work itself gives the better message.
    with suppress(OSError):
        os.write(lock.fileno(), f"process {os.getpid()} on {socket.gethostname()}".encode())
    return lock


def lock_holder(path: Path) -> str | None:
    """Such as `process 4711 on node3`, or `None` if the lock is free."""
    try:
        with path.open(encoding="utf-8") as lock:
            return None if _try_lock(lock, fcntl.LOCK_SH) else lock.read() or "an unknown process"
    except FileNotFoundError:
        return None


def _try_lock(file: IO[Any], mode: int, patient: bool = False) -> bool:
    """`patient` outlasts `lock_holder`, which holds the lock for a moment to test it."""
    for _ in range(10 if patient else 1):
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if patient:
                time.sleep(0.05)
            continue
        except OSError:
            # Some cluster file systems have no locks.
            pass
        return True
    return False


def kill_with_children(pid: int) -> None:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


def end_with_parent() -> None:
    """On Linux the kernel kills this process with its parent, even in the middle of native code."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
