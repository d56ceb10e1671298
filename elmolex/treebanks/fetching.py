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
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import requests
from filelock import FileLock
from tenacity import RetryCallState, RetryError, Retrying, retry_if_result, stop_after_attempt
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from elmolex.cache import cache_folder
from elmolex.errors import ElmolexError
from elmolex.treebanks.resuming import InsecureRedirect, ResumableDownload

log = logging.getLogger(__name__)
PAUSES = (1.0, 5.0)
"""Seconds before each further attempt."""
SECONDS_OF_SILENCE = 30.0
LONGEST_WAIT = 300.0
"""In seconds: for a server that sends Retry-After, and before asking one that has failed."""
REST_AFTER_429 = 60.0
"""For so many seconds, a server that has had too many requests and names no wait is not asked."""
QUICK_FAILURE = 5.0
"""A failure that takes fewer seconds than this is not worth remembering."""


class Damaged(Exception):
    """The file did not arrive as it should be."""


class Unfit(Exception):
    """The file is not what is wanted, and fetching it again would not help."""


class NotPublished(ElmolexError):
    """Every address answers that there is no such file."""


_DAMAGE = (Damaged, EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_NO_ANSWER = "no answer from the server"


class _Failure(NamedTuple):
    cause: str
    lasting: bool = False
    """Whether another attempt is of no use."""
    places: tuple[str, ...] = ()
    """The address, or the whole servers, that the next job would ask in vain too."""
    wait: float = 0
    """The seconds for which those are to be left alone."""
    absent: bool = False


def fetch(urls: Sequence[str], use: Callable[[Path], object], wanted: str, remedy: str) -> None:
    """Call `use` on the cached file. One that it finds damaged is dropped and fetched again."""
    (folder := cache_folder("downloads")).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f".{_digest(urls[0])}.lock"):
        started = time.monotonic()
        if not (failures := _try_all(sorted(urls, key=lambda u: not _cached(u).exists()), use)):
            return
        # A run has dozens of jobs for one server, and each would wait as long as this one has.
        lost = time.monotonic() - started
        for failure in failures.values():
            _remember(failure, max(failure.wait, 4 * lost if lost >= QUICK_FAILURE else 0))
    causes = "; or from ".join(f"{url}: {failure.cause}" for url, failure in failures.items())
    offline = all(failure.cause.startswith(_NO_ANSWER) for failure in failures.values())
    advice = f"{'With no network' if offline else 'To do without the download'}, {remedy}"
    absent = all(failure.absent for failure in failures.values())
    raise (NotPublished if absent else ElmolexError)(f"cannot get {wanted} from {causes}. {advice}")


def _try_all(urls: Sequence[str], use: Callable[[Path], object]) -> dict[str, _Failure]:
    """Each address in turn, then again those that may recover. Empty once one has served."""
    failures: dict[str, _Failure] = {}

    def hopeful() -> list[str]:
        return [url for url in urls if not (url in failures and failures[url].lasting)]

    def try_each() -> list[str]:
        resting: dict[str, _Failure] = {}
        for url in hopeful():
            if not (failure := resting.get(_server(url)) or _try(url, use)):
                failures.clear()
                return []
            failures[url] = failure
            if failure.wait:
                resting |= dict.fromkeys(failure.places, failure)
            if failure.lasting:
                # Now, as the next address may serve.
                _remember(failure, failure.wait)
        return hopeful()

    def pause(state: RetryCallState) -> float:
        return max([*PAUSES[: state.attempt_number], *(failures[url].wait for url in hopeful())])

    def sleep(seconds: float) -> None:
        url = hopeful()[0]
        log.warning("%s: %s; trying again in %.0f s", url, failures[url].cause, seconds)
        time.sleep(seconds)

    with suppress(RetryError):
        Retrying(sleep, stop_after_attempt(1 + len(PAUSES)), pause, retry_if_result(bool))(try_each)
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
        return _Failure(f"the file is damaged ({error})", places=(url,))
    except Unfit as error:
        path.unlink()
        return _Failure(str(error), True, (url,))
    except requests.RequestException as error:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            return _refusal(url, error.response)
        return _failure(url, error)
    return None


def _refusal(url: str, answer: requests.Response) -> _Failure:
    status, servers = answer.status_code, (_server(url), _server(answer.url))
    cause = f"the server answers {status} {answer.reason}".rstrip()
    with suppress(InvalidHeader):
        if wait := Retry().parse_retry_after(answer.headers.get("Retry-After", "0")):
            cause += f", and asks for a wait of {wait:.0f} s"
            return _Failure(cause, wait > LONGEST_WAIT, servers, wait)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return _Failure(f"{cause}, so try again later", True, servers, REST_AFTER_429)
    if status == HTTPStatus.NOT_FOUND:
        return _Failure(cause, lasting=True, absent=True)
    return _Failure(cause, status < 500 and status != HTTPStatus.REQUEST_TIMEOUT, (url,))


def _failure(url: str, error: requests.RequestException) -> _Failure:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return _Failure("the transfer broke off", places=(url,))
    if isinstance(error, requests.exceptions.SSLError):
        return _Failure("the secure connection failed", places=(_server(url),))
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return _Failure(_NO_ANSWER, places=(_server(url),))
    if isinstance(error, requests.exceptions.InvalidSchema | requests.exceptions.MissingSchema):
        return _Failure("an address must start with https:// or http://", lasting=True)
    return _Failure(str(error), isinstance(error, InsecureRedirect), (url,))


def _remember(failure: _Failure, seconds: float) -> None:
    note = json.dumps([time.time() + min(seconds, LONGEST_WAIT), failure.cause])
    for place in failure.places if seconds else ():
        _failure_note(place).write_text(note)


def _recall(url: str) -> _Failure | None:
    for place in (url, _server(url)):
        with suppress(OSError, ValueError):
            until, cause = json.loads(_failure_note(place).read_bytes())
            if (left := math.ceil(until - time.time())) > 0:
                cause += f" (a moment ago; it is not asked again for {left} s)"
                return _Failure(cause, lasting=True)
    return None


def _server(url: str) -> str:
    return "/".join(url.split("/")[:3])


def _failure_note(place: str) -> Path:
    return cache_folder("downloads") / f".{_digest(place)}.failed"


def _cached(url: str) -> Path:
    return cache_folder("downloads") / f"{_digest(url)}-{url.rpartition('/')[2][-80:]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
