import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

import elmolex
from elmolex.server.app import create_app
from elmolex.server.listening import listen, server_of, trusted_hosts
from elmolex.server.protocol import Served
from elmolex.store.folder import read_manifest

STORED = Path(__file__).parents[1] / "release/b81f5d2/models"
MAX_BYTES = 100_000


class Client(requests.Session):
    def __init__(self, port):
        super().__init__()
        self.trust_env, self.port, self.url = False, port, f"http://127.0.0.1:{port}"

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=60, **options)

    def process(self, data, **parameters):
        response = self.post("/process", data={"data": data, **parameters})
        assert response.status_code == 200, response.text
        return response.json()["result"]


@contextmanager
def serving(models, origins=()):
    app = create_app(models, MAX_BYTES, trusted_hosts("127.0.0.1", "127.0.0.1"), origins)
    with listen("127.0.0.1", 0) as listener, Client(listener.getsockname()[1]) as client:
        server = server_of(app)
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="package")
def models():
    folders = {name: STORED / f"{name}-es_sample" for name in ("fast", "udpipe")}
    return {name: Served(name, elmolex.load(at), read_manifest(at)) for name, at in folders.items()}


@pytest.fixture(scope="package")
def client(models):
    with serving(models) as client:
        yield client
