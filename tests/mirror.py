"""A loopback server that stands in for GitHub, UDLexicons and fastText, and can misbehave."""

import io
import tarfile
import threading
import time
import zipfile
from collections import Counter, defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tar_of(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"repository-tag/{name}")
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
        if fault == "busy" or self.path not in mirror.files:
            self.send_error(503 if fault else 404)
            return
        body = mirror.files[self.path]
        half = len(body) // 2
        self.send_response(200)
        if fault != "truncated silently":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[:half])
            time.sleep({"stalled": 1.5, "slow": 0.1}.get(fault, 0))
            if fault == "corrupted":
                self.wfile.write(bytes(len(body) - half))
            elif fault not in ("truncated", "truncated silently"):
                self.wfile.write(body[half:])

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = {}, defaultdict(list), Counter()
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
