import hashlib
import os
import shlex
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
from elmolex.network.transformer import Transformer, pin
from elmolex.store.encoders import located, without_place
from elmolex.store.network_settings import TransformerSettings
from tests.tiny_encoder import save_tiny_encoder

COMMIT = "a" * 40
LOAD = """
import sys
from elmolex.reporting import reported
from elmolex.network.transformer import Transformer, TransformerSettings, pin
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
        server.requests, server.folder = [], encoder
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


def test_only_a_download_that_the_user_began_is_completed(hub, tmp_path):
    refused = hub.load("tiny/encoder", COMMIT)
    assert f"hf download tiny/encoder config.json --revision={COMMIT}" in refused.stderr
    assert refused.returncode and hub.requests == []
    snapshot = tmp_path / "hub/models--tiny--encoder/snapshots" / COMMIT
    shutil.copytree(hub.folder, snapshot, ignore=shutil.ignore_patterns("tokenizer*"))
    assert hub.load("tiny/encoder", COMMIT).stdout == f"{COMMIT} 18\n"
    assert not any("safetensors" in path for path in hub.requests)


def test_an_encoder_without_safetensors_gets_advice_that_works(encoder, tmp_path, monkeypatch):
    import torch
    from safetensors.torch import load_file

    folder = shutil.copytree(encoder, tmp_path / "it's old")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ElmolexError, match="no safetensors") as raised:
        _ = Transformer(pin(TransformerSettings(model=str(folder))), "cpu").frozen
    _, option, program, *arguments = shlex.split(str(raised.value).splitlines()[-1])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [option, *arguments])
    exec(program, {})
    assert Transformer(pin(TransformerSettings(model="./converted")), "cpu").frozen.size == 18


def test_a_stored_folder_is_found_without_its_path(encoder, tmp_path, monkeypatch):
    pinned = pin(TransformerSettings(model=str(encoder)))
    stored, model = without_place(pinned), tmp_path / "model"
    assert stored.model == f"local:{encoder.name}" and located(stored, model) == pinned
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path / "elsewhere"))
    with pytest.raises(ElmolexError, match="put that folder beside the model's"):
        located(stored, model)
    beside = shutil.copytree(encoder, tmp_path / encoder.name)
    assert located(stored, model).folder == beside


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
