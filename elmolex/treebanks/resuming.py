"""One HTTP download, which goes on from where an earlier one broke off."""

import json
import logging
import time
from pathlib import Path
from typing import IO
from urllib.parse import urljoin, urlsplit

import requests
from tenacity import Retrying, TryAgain, retry_if_exception

log = logging.getLogger(__name__)
_SECONDS_TO_CONNECT = 10.0
_SECONDS_BETWEEN_REPORTS = 10
_CHUNK_BYTES = 1 << 16


class InsecureRedirect(requests.RequestException):
    """An address that is HTTPS leads to one that is not."""


class ResumableDownload:
    """The bytes so far lie beside `target`, with a note of which version of the file they are."""

    def __init__(self, url: str, target: Path, seconds_of_silence: float) -> None:
        self._url, self._target = url, target
        self._part = target.with_name(f"{target.name}.part")
        self._note = target.with_name(f"{target.name}.version")
        self._timeout = min(_SECONDS_TO_CONNECT, seconds_of_silence), seconds_of_silence
        self._start = 0

    def complete(self) -> None:
        """A transfer that breaks off is resumed at once, as long as each try gets further."""
        try:
            Retrying(retry=retry_if_exception(self._got_further))(self._request)
            self._part.replace(self._target)
        finally:
            if not self._kept_bytes():
                self._discard()

    def _got_further(self, error: BaseException) -> bool:
        return isinstance(error, requests.RequestException) and self._kept_bytes() > self._start

    def _kept_bytes(self) -> int:
        return self._part.stat().st_size if self._part.exists() and self._version() else 0

    def _version(self) -> list[str]:
        """The file's size and its ETag or date. Empty if the server cannot resume it."""
        try:
            return list(json.loads(self._note.read_bytes()))
        except (OSError, ValueError):
            return []

    def _discard(self) -> None:
        self._part.unlink(missing_ok=True)
        self._note.unlink(missing_ok=True)

    def _request(self) -> None:
        self._start = start = self._kept_bytes()
        # Offsets count the bytes as sent, so they must not be compressed on the way.
        headers = {"Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
            if validator := self._version()[1]:
                headers["If-Range"] = validator
        log.info("downloading %s%s", self._url, f", from {start / 1e6:.1f} MB" if start else "")
        hooks = {"response": _refuse_downgrade}
        with requests.get(
            self._url, headers=headers, stream=True, timeout=self._timeout, hooks=hooks
        ) as answer:
            resumed = bool(start) and answer.status_code in (206, 416)
            if resumed and not self._continues(answer, start):
                self._discard()
                raise TryAgain
            answer.raise_for_status()
            if not resumed:
                self._discard()
                self._note.write_text(json.dumps(_resumable_version(answer)), encoding="utf-8")
            with self._part.open("ab") as stream:
                _copy(answer, stream)

    def _continues(self, answer: requests.Response, start: int) -> bool:
        size, validator = self._version()
        rest = f"bytes {start}-{int(size) - 1}/{size}"
        return answer.headers.get("Content-Range") == rest and _validator(answer) in ("", validator)


def _refuse_downgrade(answer: requests.Response, **_: object) -> None:
    if answer.is_redirect and urlsplit(answer.url).scheme == "https":
        target = urljoin(answer.url, answer.headers["Location"])
        if urlsplit(target).scheme != "https":
            answer.close()
            raise InsecureRedirect(f"it redirects to {target}, which is not HTTPS")


def _resumable_version(answer: requests.Response) -> list[str]:
    size, coding = answer.headers.get("Content-Length", ""), answer.headers.get("Content-Encoding")
    offered = answer.headers.get("Accept-Ranges") == "bytes"
    return [size, _validator(answer)] if offered and size.isdecimal() and not coding else []


def _validator(answer: requests.Response) -> str:
    tag = answer.headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else answer.headers.get("Last-Modified", "")


def _copy(answer: requests.Response, stream: IO[bytes]) -> None:
    size, reported = answer.headers.get("Content-Length", ""), time.monotonic()
    of_total = f" of {(stream.tell() + int(size)) / 1e6:.1f}" if size.isdecimal() else ""
    for chunk in answer.iter_content(_CHUNK_BYTES):
        stream.write(chunk)
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            log.info("%.1f%s MB", stream.tell() / 1e6, of_total)
            reported = time.monotonic()
