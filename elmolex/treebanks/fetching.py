"""Getting a file from one of its addresses into the cache, whole and sound."""

import gzip
import hashlib
import json
import logging
import math
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import requests
from filelock import FileLock
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError
from elmolex.treebanks.resuming import ResumableDownload

log = logging.getLogger(__name__)
PAUSES = (1.0, 5.0)
"""Seconds before each further attempt."""
SECONDS_OF_SILENCE = 30.0
LONGEST_WAIT = 300.0
"""In seconds: for a server that sends Retry-After, and before asking one that has failed."""
QUICK_FAILURE = 5.0
"""A failure that takes fewer seconds than this is not worth remembering."""


class Damaged(Exception):
    """The file is not what it should be."""


class NotPublished(ElmolexError):
    """Every address answers that there is no such file."""


_DAMAGE = (Damaged, EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_NOT_FOUND = 404
_PASSING = (408, 429)


class _Failure(NamedTuple):
    cause: str
    status: int | None = None
    wait: float = 0
    """The seconds that the server has asked for."""
    whole_server: bool = False
    remembered: bool = False

    @property
    def lasting(self) -> bool:
        refused = self.status and self.status < 500 and self.status not in _PASSING
        return self.remembered or self.wait > LONGEST_WAIT or bool(refused and not self.wait)


def fetch(urls: Sequence[str], use: Callable[[Path], object], wanted: str, remedy: str) -> None:
    """Call `use` on the cached file. One that it finds damaged is dropped and fetched again."""
    (folder := cache_folder("downloads")).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f".{_digest(urls[0])}.lock"):
        started = time.monotonic()
        if not (failures := _try_all(sorted(urls, key=lambda u: not _cached(u).exists()), use)):
            return
        for url, failure in failures.items():
            _remember(url, failure, time.monotonic() - started)
    causes = "; or from ".join(f"{url}: {failure.cause}" for url, failure in failures.items())
    absent = all(failure.status == _NOT_FOUND for failure in failures.values())
    message = f"cannot get {wanted} from {causes}. With no network, {remedy}"
    raise NotPublished(message) if absent else ElmolexError(message)


def _try_all(urls: Sequence[str], use: Callable[[Path], object]) -> dict[str, _Failure]:
    """Each address in turn, then again those that may recover. Empty once one has served."""
    failures: dict[str, _Failure] = {}
    for pause in (*PAUSES, None):
        for url in urls:
            if not (failure := _try(url, use)):
                return {}
            failures[url] = failure
        urls = [url for url in urls if not failures[url].lasting]
        if pause is None or not urls:
            break
        pause = max(pause, *(failures[url].wait for url in urls))
        log.warning("%s: %s; trying again in %.0f s", urls[0], failures[urls[0]].cause, pause)
        time.sleep(pause)
    return failures


def _try(url: str, use: Callable[[Path], object]) -> _Failure | None:
    path = _cached(url)
    try:
        if not path.exists():
            if earlier := _recall(url):
                return earlier
            ResumableDownload(url, path, SECONDS_OF_SILENCE).complete()
        use(path)
    except _DAMAGE as error:
        path.unlink()
        return _Failure(f"the file is damaged ({error})")
    except requests.RequestException as error:
        return _failure(error)
    return None


def _failure(error: requests.RequestException) -> _Failure:
    if (answer := error.response) is not None:
        cause, wait = f"the server answers {answer.status_code} {answer.reason}", 0.0
        with suppress(InvalidHeader):
            wait = Retry().parse_retry_after(answer.headers.get("Retry-After", "0"))
        if wait:
            cause += f", and asks for a wait of {wait:.0f} s"
        return _Failure(cause, answer.status_code, wait, whole_server=bool(wait))
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return _Failure("the transfer broke off")
    if isinstance(error, requests.exceptions.SSLError):
        return _Failure("the secure connection failed", whole_server=True)
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return _Failure("no answer from the server", whole_server=True)
    return _Failure(str(error))


def _remember(url: str, failure: _Failure, seconds_lost: float) -> None:
    """A run has dozens of jobs for one server, and each would wait as long as this one has."""
    rest = max(failure.wait, 4 * seconds_lost if seconds_lost >= QUICK_FAILURE else 0)
    if rest and not failure.remembered and failure.status != _NOT_FOUND:
        note = [time.time() + min(rest, LONGEST_WAIT), failure.cause]
        _failure_note(_server(url) if failure.whole_server else url).write_text(json.dumps(note))


def _recall(url: str) -> _Failure | None:
    for place in (url, _server(url)):
        with suppress(OSError, ValueError):
            until, cause = json.loads(_failure_note(place).read_bytes())
            if (left := math.ceil(until - time.time())) > 0:
                cause += f" (a moment ago; it is not asked again for {left} s)"
                return _Failure(cause, remembered=True)
    return None


def _server(url: str) -> str:
    return "/".join(url.split("/")[:3])


def _failure_note(place: str) -> Path:
    return cache_folder("downloads") / f".{_digest(place)}.failed"


def _cached(url: str) -> Path:
    return cache_folder("downloads") / f"{_digest(url)}-{url.rpartition('/')[2][-80:]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
