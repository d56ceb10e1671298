"""Input of more than one block goes to worker processes."""

import subprocess
import sys

import psutil
import pytest

from tests.support import SPANISH, elmolex_process, write


@pytest.fixture
def arguments(run, tmp_path):
    text = SPANISH["train"].read_text() * 25
    return ["parse", run / "models/fast/es_sample", write(tmp_path / "long.conllu", text)]


def test_two_cores_write_what_one_does(cli, arguments):
    options = ["--keep-tags", "--offsets", "--confidence", "--threads"]
    result = elmolex_process(*arguments, *options, 2)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == cli(*arguments, *options, 1).stdout.splitlines()


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_no_worker_outlives_the_command(arguments, ending):
    command = [sys.executable, "-m", "elmolex", *arguments, "--threads", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill() if ending == "kill" else process.stdout.close()
        # This returns only when every process that holds the pipe has ended.
        complaints = process.stderr.read()
    assert len(workers) >= 2
    assert ending == "kill" or (process.returncode, complaints) == (0, b"")


def test_workers_leave_redirected_input_alone(cli, arguments):
    *command, path = arguments
    with path.open() as stream:
        result = elmolex_process(*command, "--input", "conllu", "--threads", 2, stdin=stream)
    assert result.stdout.splitlines() == cli(*arguments, "--threads", 1).stdout.splitlines()
