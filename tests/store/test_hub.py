"""Models from a loopback server that answers as the Hugging Face hub does."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import elmolex
from tests.release.test_stored import TINY

STORED = TINY / "models/udpipe-es_sample"
COMMIT = "a" * 40
# huggingface_hub reads its address when it is imported, so each trial is a new process.
LOAD = """
import json, sys, elmolex
def attempt(name):
    try:
        return elmolex.load(name).parse("Voy al mar.").to_conllu()
    except elmolex.ElmolexError as error:
        return str(error)
print(json.dumps({name: attempt(name) for name in sys.argv[1:]}))
"""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        files = self.server.repositories.get(repository)
        fault = (
            (files is None and "RepoNotFound")
            or (revision not in ("main", "v1", COMMIT) and "RevisionNotFound")
            or (name not in files and "EntryNotFound")
        )
        body = b"" if fault else files[name]
        self.send_response(404 if fault else 200)
        self.send_header(*(("X-Error-Code", fault) if fault else ("X-Repo-Commit", COMMIT)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """What each name gives with the hub there and then with it gone, and what it was asked."""
    folder = tmp_path_factory.mktemp("hub")
    (folder / "models").mkdir()
    files = {path.name: path.read_bytes() for path in STORED.iterdir()}
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked = []
    server.repositories = {
        "ana/es": files | {"README.md": b"Mine.", "notes.zip": b"large"},
        "models/es": files,
        "modles/es": files,
        "ana/other": {"config.json": b"{}"},
        "ana/half": {"model.json": files["model.json"]},
        "ana/cut": files | {"model.udpipe": files["model.udpipe"][:-9]},
        "ana/out": {"model.json": files["model.json"].replace(b"model.udpipe", b"../x")},
    }
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(folder / "home"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "no_proxy": "127.0.0.1",
    }

    def load(*names):
        command = [sys.executable, "-c", LOAD, *names]
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0 and "Retrying" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        faulty = ("ana/other", "ana/half", "ana/cut", "ana/out", "ana/es@v2", "ana", "ana/gone")
        named = (f"hf://{name}" for name in ("ana/es", "ana/es@v1", "models/es", *faulty))
        online = load(*named, "models/ex", "modles/es")
    finally:
        server.shutdown()
        server.server_close()
    return online, load("hf://ana/es", "modles/es"), server.asked


def test_a_repository_parses_as_its_folder_does_and_then_needs_no_network(trials):
    online, offline, asked = trials
    expected = elmolex.load(STORED).parse("Voy al mar.").to_conllu()
    assert online["hf://ana/es"] == online["hf://ana/es@v1"] == online["hf://models/es"] == expected
    assert offline["hf://ana/es"] == expected
    assert not any("notes.zip" in path for path in asked)


def test_a_mistyped_path_is_a_missing_folder_and_never_reaches_the_hub(trials):
    online, offline, asked = trials
    for name in ("models/ex", "modles/es"):
        assert online[name].startswith(f"{name}: not a model folder: it does not exist.")
        assert online[name].endswith(f"write hf://{name}")
        assert not any(name in path for path in asked)
    assert offline["modles/es"] == online["modles/es"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ana/other", "has no model.json"),
        ("ana/half", "has no model.udpipe"),
        ("ana/cut", "model.udpipe: truncated"),
        ("ana/out", "outside the model"),
        ("ana/es@v2", "no such revision"),
        ("ana", "write hf://owner/name"),
        ("ana/gone", "no such repository"),
    ],
)
def test_a_faulty_repository_gets_its_cause(trials, name, cause):
    assert cause in trials[0][f"hf://{name}"]
