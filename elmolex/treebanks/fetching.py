"""Getting a file from a URL into the cache, whole and sound."""

import gzip
import hashlib
import logging
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import requests
from filelock import FileLock

from elmolex.cache import cache_folder
from elmolex.corpus.files import written_whole
from elmolex.errors import ElmolexError

log = logging.getLogger(__name__)
PAUSES = (1.0, 5.0)
"""Seconds before each further attempt."""
SECONDS_OF_SILENCE = 60.0
_SECONDS_BETWEEN_REPORTS = 10
_CHUNK_BYTES = 1 << 16


class Damaged(Exception):
    """The file is not what it should be."""


_DAMAGE = (Damaged, EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error)


def fetch(url: str, use: Callable[[Path], object], wanted: str, remedy: str) -> None:
    """Call `use` on the cached file. One that it finds damaged is dropped and fetched again."""
    digest = hashlib.sha256(url.encode()).hexdigest()[:12]
    path = cache_folder("downloads") / f"{digest}-{url.rpartition('/')[2][-80:]}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{digest}.lock")):
        for pause in (*PAUSES, None):
            try:
                if not path.exists():
                    _download(url, path)
                use(path)
                return
            except _DAMAGE as error:
                path.unlink()
                cause = f"the file is damaged ({error})"
            except requests.RequestException as error:
                cause = _cause(error)
                if error.response is not None and error.response.status_code == 404:
                    break
            if pause is not None:
                log.warning("%s; trying again", cause)
                time.sleep(pause)
    raise ElmolexError(f"cannot get {wanted} from {url}: {cause}. With no network, {remedy}")


def _download(url: str, path: Path) -> None:
    log.info("downloading %s", url)
    with (
        requests.get(url, stream=True, timeout=SECONDS_OF_SILENCE) as response,
        written_whole(path) as partial,
        partial.open("wb") as stream,
    ):
        response.raise_for_status()
        size, reported = response.headers.get("Content-Length", ""), time.monotonic()
        of_total = f" of {int(size) / 1e6:.1f}" if size.isdecimal() else ""
        for chunk in response.iter_content(_CHUNK_BYTES):
            stream.write(chunk)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                log.info("%.1f%s MB", response.raw.tell() / 1e6, of_total)
                reported = time.monotonic()


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answers {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer broke off"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "no answer from the server"
    return str(error)
