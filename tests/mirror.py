"""A loopback server that stands in for GitHub, UDLexicons and fastText, and can misbehave."""

import io
import tarfile
import threading
import time
import zipfile
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tar_of(files, folder="repository-tag/"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(folder + name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def zip_of(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"UDLexicons.0.2/{name}", content)
    return stream.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        mirror.requests[self.path] += 1
        fault = mirror.faults[self.path].pop(0) if mirror.faults[self.path] else None
        mirror.ranges.append(self.headers["Range"])
        if isinstance(fault, dict):
            self.send_response(429)
            self._end_with(fault | {"Content-Length": 0})
            return
        if isinstance(fault, int):
            self.send_error(fault)
            return
        if self.path in mirror.redirects:
            self.send_response(302)
            self._end_with({"Location": mirror.redirects[self.path], "Content-Length": 0})
            return
        if fault == "busy" or self.path not in mirror.files:
            self.send_error(503 if fault else 404)
            return
        if fault == "silent":
            time.sleep(1)
            return
        body, headers = self._begin(mirror.files[self.path])
        if fault != "truncated silently":
            headers["Content-Length"] = len(body)
        self._end_with(headers)
        half = len(body) // 2
        with suppress(ConnectionError):
            self.wfile.write(body[:half])
            time.sleep({"stalled": 1.5, "slow": 0.1}.get(fault, 0))
            if fault == "corrupted":
                self.wfile.write(bytes(len(body) - half))
            elif fault not in ("truncated", "truncated silently"):
                self.wfile.write(body[half:])

    def _begin(self, body):
        """Send the status, and return what has been asked for and its headers."""
        tag = f'"{zlib.crc32(body)}"'
        headers = {"Accept-Ranges": "bytes", "ETag": tag} if self.server.resumes else {}
        if not (headers and self.headers["Range"] and self.headers["If-Range"] in (None, tag)):
            self.send_response(200)
            return body, headers
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.send_response(206)
        return body[start:], headers | {
            "Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"
        }

    def _end_with(self, headers):
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    """A fault is one of the names above, a status, or the headers of a 429."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = {}, defaultdict(list), Counter()
        self.resumes, self.ranges, self.redirects = False, [], {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.urls = {
            "treebank": self.url + "/{repository}/{release}.tar.gz",
            "lexicons": self.url + "/lexicons.zip",
            "vectors": self.url + "/wiki.{language}.vec",
        }
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
