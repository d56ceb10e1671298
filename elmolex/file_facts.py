"""What has been computed from a file's contents, kept so that planning reads each file once."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from elmolex.errors import ElmolexError
from elmolex.formats.files import sha256, written_whole

Fact = TypeVar("Fact")
SETTLING_SECONDS = 2.0
"""Some file systems count in whole seconds, so a file this new may change again unnoticed."""


class FileFacts:
    """A cache on disk that any number of jobs may share, and that may be read-only or deleted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen: dict[tuple[Path, str], tuple[list[int], Any]] = {}

    def get(self, path: Path, name: str, compute: Callable[[Path], Fact]) -> Fact:
        """`name` stands for `compute` and its settings. The result must survive JSON unchanged."""
        status = path.stat()
        # `mv`, `cp -p` and `tar` set the time of modification, but cannot set that of change.
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        known = self._seen.get((path, name)) or self._load(path, name)
        if not known or known[0] != stamp:
            settled = time.time() - status.st_ctime >= SETTLING_SECONDS
            known = stamp, compute(path)
            if settled:
                self._store(path, name, known)
        self._seen[path, name] = known
        return known[1]

    def sha256(self, path: Path) -> str:
        return self.get(path, "sha256", sha256)

    def _entry(self, path: Path, name: str) -> Path:
        key = os.fsencode(f"{path.absolute()}\0{name}")
        return self._folder / f"{hashlib.sha256(key).hexdigest()[:32]}.json"

    def _load(self, path: Path, name: str) -> tuple[list[int], Any] | None:
        try:
            stamp, fact = json.loads(self._entry(path, name).read_bytes())
        except (OSError, ValueError):
            return None
        return stamp, fact

    def _store(self, path: Path, name: str, known: tuple[list[int], Any]) -> None:
        with suppress(OSError, ElmolexError), written_whole(self._entry(path, name)) as partial:
            partial.write_text(json.dumps(known), encoding="utf-8")
