import gc
import os
import signal
import sys
from functools import partial
from importlib.util import find_spec

import pytest
from filelock import FileLock
from hypothesis import settings
from typer.testing import CliRunner

import elmolex
from elmolex.cli.main import app
from elmolex.experiments.single import training
from elmolex.experiments.single.jobs import make
from elmolex.segmentation import word2vec
from elmolex.treebanks import fetching
from tests.mirror import Mirror
from tests.support import run_in_process
from tests.tiny_encoder import save_tiny_encoder

SYSTEMS = ["udpipe", "paper", "fast", "best"]

# On networks this small, threads only wait for each other. torch is not imported yet.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"
# The collector would keep walking through the million objects of torch and the other libraries.
gc.set_threshold(50_000, 20, 100)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The files that start many processes go first, so that no core waits for them at the end."""
    slow = ("experiments/workflow/", "test_real_data", "test_guides", "experiments/", "training/")

    def place(item):
        name = item.nodeid.removeprefix("tests/")
        return next((n for n, start in enumerate(slow) if name.startswith(start)), len(slow))

    items.sort(key=place)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives the folder of a name, which the first of xdist's workers to ask for it fills."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def made(name, fill):
        folder, done = shared / name, shared / f"{name}.done"
        with FileLock(shared / f"{name}.lock"):
            if not done.exists():
                folder.mkdir(exist_ok=True)
                fill(folder)
                done.touch()
        return folder

    return made


@pytest.fixture(scope="session", autouse=True)
def _own_cache(made_once):
    os.environ["ELMOLEX_CACHE_DIR"] = str(made_once("cache", lambda folder: None))


@pytest.fixture(autouse=True)
def _skip_without_gensim(monkeypatch):
    if not find_spec("gensim"):
        monkeypatch.setattr(word2vec, "require_extra", lambda: pytest.skip("needs gensim"))


@pytest.fixture(scope="session")
def encoder(made_once):
    return made_once("encoder", save_tiny_encoder)


@pytest.fixture(scope="session")
def run(made_once, encoder):
    """The folder of a finished run of every system on all three routes."""
    tiny = {"best": {"transformer": {"model": str(encoder)}}}
    folder = made_once("run", partial(run_in_process, systems=SYSTEMS, settings=tiny))
    return folder / "results/runs/sample"


@pytest.fixture(scope="session")
def model_folder(run):
    return run / "models/paper/es_sample"


@pytest.fixture(scope="session")
def model(model_folder):
    return elmolex.load(model_folder)


@pytest.fixture(scope="session", params=SYSTEMS)
def any_model(run, request):
    return elmolex.load(run / "models" / request.param / "es_sample")


@pytest.fixture
def cli(monkeypatch):
    """Runs a command in this process, and its jobs too. A crash fails the test."""
    monkeypatch.setattr(
        training, "make", lambda plan, jobs, _, verbose: make(plan, jobs, None, verbose)
    )

    def invoke(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    # A command installs its own, by which SIGTERM would only fail one test.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield invoke
    for number, handler in handlers.items():
        signal.signal(number, handler)
    # `parse` gives torch every core, for the whole process.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """With an empty cache."""
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetching, "PAUSES", (0, 0))
    monkeypatch.setattr(fetching, "SECONDS_OF_SILENCE", 0.7)
    yield (server := Mirror())
    server.stop()
