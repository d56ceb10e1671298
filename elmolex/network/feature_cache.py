"""Where training keeps a frozen transformer's vectors, safely on a shared file system.

Locks and databases cannot be trusted between hosts, so there are none. A process appends only to
packs of its own, and reads everyone's. Each record has a checksum, and one that is unfinished,
damaged or deleted is simply computed again.
"""

import logging
import math
import os
import shutil
import time
import uuid
import weakref
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError

log = logging.getLogger(__name__)
DEFAULT_GB = 100
PAUSE_AFTER_LOOK = 50
"""At what others have written, as a multiple of the time that the look took."""
_SECONDS_BETWEEN_TRIES = 60
"""To write after a failure, and to mark a pack as in use."""
SECONDS_IN_USE = 600
_PACK_BYTES = 1 << 28
_MOST_OPEN_PACKS = 128
_CHECKSUM_BYTES = 4
# A row of a pack's index. `key` holds the first bytes of a key; the checksum covers all of it.
_ROW = np.dtype([("key", "<u8"), ("offset", "<u4"), ("size", "<u4")])


class FeatureCache:
    """Keys are digests. Packs that nobody has used lately go when the limit is reached."""

    def __init__(self, folder: Path, limit: int) -> None:
        self._folder, self._limit = folder, limit
        self._pack_bytes = min(_PACK_BYTES, limit // 16)
        self._own: dict[bytes, tuple[Path, int, int]] = {}
        self._writing: Path | None = None
        self._written = 0
        self._next_write, self._has_warned = -math.inf, False
        self._open: dict[Path, int] = {}
        weakref.finalize(self, _close_all, self._open)
        self._read_indexes()
        self._opened_at = time.monotonic()

    @classmethod
    def of_user(cls) -> Self:
        """Unless a limit is set, it takes at most half of the disk's room."""
        folder = cache_folder("transformer")
        if given := os.environ.get("ELMOLEX_CACHE_GB"):
            try:
                return cls(folder, int(float(given) * 2**30))
            except (ValueError, OverflowError):
                raise ElmolexError(f"ELMOLEX_CACHE_GB must be a number, not '{given}'") from None
        room = 0
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            room = shutil.disk_usage(folder).free + sum(size for _, size, _ in _packs(folder))
        return cls(folder, min(DEFAULT_GB * 2**30, room // 2))

    def get(self, key: bytes) -> bytes | None:
        found = self._find(key)
        if found is None and time.monotonic() >= self._next_look:
            self._read_indexes()
            found = self._find(key)
        return found

    def __setitem__(self, key: bytes, value: bytes) -> None:
        if time.monotonic() < self._next_write:
            return
        record = _checksum(key, value) + value
        try:
            if not self._writing or self._written + len(record) > self._pack_bytes:
                self._make_room(max(len(record), self._pack_bytes))
                self._writing, self._written = self._folder / f"{uuid.uuid4().hex}.pack", 0
            with self._writing.open("ab") as pack:
                offset = pack.tell()
                pack.write(record)
            with self._writing.with_suffix(".index").open("ab") as index:
                index.write(np.array((_prefix(key), offset, len(record)), _ROW).tobytes())
        except OSError as error:
            self._writing, self._next_write = None, time.monotonic() + _SECONDS_BETWEEN_TRIES
            if not self._has_warned:
                message = "%s: %s; the transformer runs again each epoch on what is not kept"
                log.warning(message, self._folder, error.strerror or error)
            self._has_warned = True
            return
        self._own[key], self._written = (self._writing, offset, len(record)), offset + len(record)

    def _make_room(self, wanted: int) -> None:
        """Packs in use stay: every epoch reads them all, so each would be evicted in turn."""
        self._folder.mkdir(parents=True, exist_ok=True)
        packs = sorted(_packs(self._folder))
        excess = sum(size for _, size, _ in packs) + wanted - self._limit
        for used, size, pack in packs:
            if excess > 0 and time.time() - used >= SECONDS_IN_USE:
                pack.with_suffix(".index").unlink(missing_ok=True)
                pack.unlink(missing_ok=True)
                excess -= size
        if excess > 0:
            raise OSError(f"full at {self._limit / 2**30:.3g} GB, which ELMOLEX_CACHE_GB raises")

    def _read_indexes(self) -> None:
        started = time.monotonic()
        self._packs, tables = [], [np.empty(0, _ROW)]
        for _, _, pack in _packs(self._folder):
            with suppress(OSError):
                rows = pack.with_suffix(".index").read_bytes()
                tables.append(np.frombuffer(rows, _ROW, len(rows) // _ROW.itemsize))
                self._packs.append(pack)
        self._rows, self._ends = np.concatenate(tables), np.cumsum(list(map(len, tables[1:])))
        self._order = self._rows["key"].argsort()
        self._keys = self._rows["key"][self._order]
        self._next_look = (now := time.monotonic()) + PAUSE_AFTER_LOOK * (now - started)

    def _find(self, key: bytes) -> bytes | None:
        places = [self._own[key]] if key in self._own else []
        prefix = np.uint64(_prefix(key))
        first, end = self._keys.searchsorted(prefix), self._keys.searchsorted(prefix, "right")
        for row in self._order[first:end]:
            _, offset, size = self._rows[row].item()
            places.append((self._packs[self._ends.searchsorted(row, "right")], offset, size))
        for pack, offset, size in places:
            with suppress(OSError):
                record = os.pread(self._descriptor(pack), min(size, _PACK_BYTES), offset)
                if record[:_CHECKSUM_BYTES] == _checksum(key, value := record[_CHECKSUM_BYTES:]):
                    return value
        return None

    def _descriptor(self, pack: Path) -> int:
        """Opening a pack marks it as in use, so all are opened anew now and then."""
        overdue = time.monotonic() - self._opened_at >= _SECONDS_BETWEEN_TRIES
        if overdue or len(self._open) >= _MOST_OPEN_PACKS:
            _close_all(self._open)
            self._opened_at = time.monotonic()
        if pack not in self._open:
            self._open[pack] = os.open(pack, os.O_RDONLY)
            with suppress(OSError):
                os.utime(pack)
        return self._open[pack]


def _packs(folder: Path) -> list[tuple[float, int, Path]]:
    """The time of last use, the size and the path of each."""
    found = []
    for pack in folder.glob("*.pack"):
        with suppress(OSError):
            status = pack.stat()
            found.append((status.st_mtime, status.st_size, pack))
    return found


def _prefix(key: bytes) -> int:
    return int.from_bytes(key[:8], "little")


def _checksum(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(_CHECKSUM_BYTES, "little")


def _close_all(descriptors: dict[Path, int]) -> None:
    while descriptors:
        os.close(descriptors.popitem()[1])
