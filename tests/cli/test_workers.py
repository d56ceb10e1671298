"""Input of more than one batch goes to worker processes."""

import subprocess
import sys
from concurrent.futures import Future

import psutil
import pytest

from elmolex.formats.sources import Source
from elmolex.pipeline import documents, workers
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from tests.release.test_stored import RELEASES
from tests.support import SPANISH, write

FAST, UDPIPE = (RELEASES[1] / f"models/{system}-es_sample" for system in ("fast", "udpipe"))
SMALL_BATCH = 1000
IN_SMALL_BATCHES = f"""
from elmolex.cli.main import app
from elmolex.pipeline import documents
documents._CHARACTERS_AT_ONCE = {SMALL_BATCH}
app()
"""
COMMAND = [sys.executable, "-c", IN_SMALL_BATCHES, "parse", "--threads", "2"]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(documents, "_CHARACTERS_AT_ONCE", SMALL_BATCH)


def test_two_cores_write_what_one_does(cli):
    arguments = [FAST, SPANISH["train"], "--keep-tags", "--offsets", "--confidence"]
    result = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == cli("parse", *arguments, "--threads", 1).stdout


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_no_worker_outlives_the_command(tmp_path, ending):
    command = [*COMMAND, UDPIPE, write(tmp_path / "long.conllu", SPANISH["train"].read_text() * 25)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill() if ending == "kill" else process.stdout.close()
        # This returns only when every process that holds the pipe has ended.
        complaints = process.stderr.read()
    assert len(children) >= 2
    assert ending == "kill" or (process.returncode, complaints) == (0, b"")


def test_workers_leave_redirected_input_alone(cli, tmp_path):
    # It must be longer than one read.
    path = write(tmp_path / "long.conllu", SPANISH["train"].read_text() * 3)
    with path.open() as stream:
        output = subprocess.check_output([*COMMAND, UDPIPE], stdin=stream, text=True)
    assert output == cli("parse", UDPIPE, path, "--threads", 1).stdout


def test_a_pause_is_answered_by_the_workers_and_one_pool_serves_on(monkeypatch):
    class Unfinished(Future):
        def done(self):
            return False

    class Pool:
        def __init__(self, *_):
            pools.append(self)

        def submit(self, function, *arguments):
            (future := Unfinished()).set_result(function(*arguments))
            return future

        def shutdown(self, cancel_futures):
            pass

    def sources():
        for lines in (300, 1, 300):
            yield from (Source(["la la\n" * lines], "tokens", "pipe"), None)
            answered.append(len(found))

    pools, answered, found = [], [], []
    monkeypatch.setattr(workers, "ProcessPoolExecutor", Pool)
    parsed = documents.annotate_documents(Pipeline(UDPIPE), sources(), Options(), workers=2)
    found += filter(None, parsed)
    assert (answered, len(pools)) == ([300, 301, 601], 1)
    assert all(sentence.words[0].head != "_" for sentence in found)
