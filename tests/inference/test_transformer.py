import hashlib
import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.inference.transformer import Transformer, pin
from elmolex.network.settings import TransformerSettings
from tests.tiny_encoder import save_tiny_encoder

COMMIT = "a" * 40
LOAD = """
import sys
from elmolex.cli.reporting import reported
from elmolex.inference.transformer import Transformer, TransformerSettings, pin
with reported():
    if len(sys.argv) == 2:
        pinned = pin(TransformerSettings(model=sys.argv[1]))
    else:
        pinned = TransformerSettings(model=sys.argv[1], revision=sys.argv[2], layers=[2])
    print(pinned.revision, Transformer(pinned, "cpu").frozen.size)
"""


class Hub(SimpleHTTPRequestHandler):
    """Serves the files of its folder as the repository `tiny/encoder`."""

    def send_head(self):
        self.server.requests.append(self.path)
        file = Path(self.directory, self.path.rpartition("/")[2])
        known = self.path.startswith("/tiny/encoder/resolve/") and file.is_file()
        listing = self.path.startswith("/api/models/tiny/encoder")
        body = file.read_bytes() if known else b"[]" if "/tree/" in self.path else b'{"id": "x"}'
        self.send_response(200 if known or listing else 404)
        self.send_header("X-Error-Code", "EntryNotFound" if "tiny/encoder" in self.path else "")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(encoder, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=encoder)) as server:
        server.requests = []
        Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
        }

        def load(*arguments):
            command = [sys.executable, "-c", LOAD, *arguments]
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        server.load = load
        yield server
        server.shutdown()


def test_an_encoder_is_downloaded_once_and_then_needs_no_hub(hub):
    assert hub.load("tiny/encoder").stdout == f"{COMMIT} 18\n"
    hub.requests.clear()
    assert hub.load("tiny/encoder", COMMIT).stdout == f"{COMMIT} 18\n"
    assert [path for path in hub.requests if "tiny" in path] == []


def test_an_unreachable_hub_is_explained():
    with pytest.raises(ElmolexError, match="(?s)cannot get the transformer no/such .*HF_HOME"):
        pin(TransformerSettings(model="no/such"))


def test_a_missing_extra_is_explained(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ElmolexError, match=r"pip install '.\[best\]'"):
        elmolex.load(run / "models/best/es_sample")


def test_a_changed_moved_or_damaged_folder_is_explained(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "mine")
    pinned = pin(TransformerSettings(model=str(folder)))
    with pytest.raises(ElmolexError, match="has only 3 layers"):
        pin(TransformerSettings(model=str(folder), layers=[4]))
    save_tiny_encoder(folder, seed=1)
    with pytest.raises(ElmolexError, match="not the transformer that the model learnt from"):
        _ = Transformer(pinned, "cpu").frozen
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(ElmolexError, match="not a usable transformer"):
        _ = Transformer(pin(TransformerSettings(model=str(folder))), "cpu").frozen
    shutil.rmtree(folder)
    with pytest.raises(ElmolexError, match="correct its path in model.json"):
        _ = Transformer(pinned, "cpu").frozen


@pytest.mark.parametrize("missing", ["tokenizer*", "tokenizer.json"])
def test_a_folder_without_its_tokenizer_is_refused(encoder, tmp_path, missing):
    folder = shutil.copytree(encoder, tmp_path / "copy", ignore=shutil.ignore_patterns(missing))
    with pytest.raises(ElmolexError, match="copy: .*tokenizer"):
        _ = Transformer(pin(TransformerSettings(model=str(folder))), "cpu").frozen
