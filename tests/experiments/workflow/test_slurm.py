"""The sample run on a real Slurm, which the test starts. It needs root, and about 20 minutes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import elmolex_process

pytestmark = pytest.mark.skipif(
    not os.environ.get("ELMOLEX_TEST_SLURM"), reason="ELMOLEX_TEST_SLURM is not set"
)
RUN = "results/runs/sample"
OPTIONS = [
    *("--profile", "elmolex-slurm"),
    # This Slurm has no accounting.
    *("--slurm-no-account", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "3"),
]


@pytest.fixture
def slurm():
    script = Path(__file__).with_name("one-node-slurm")
    subprocess.run([script, "start"], check=True)
    yield
    subprocess.run(["scancel", "--partition", "main"], check=False)
    subprocess.run([script, "stop"], check=True)


def cancel_a_parser_midway(folder):
    """Returns the name of the job, if one has a checkpoint yet."""
    queue = subprocess.check_output(["squeue", "--noheader", "--format", "%i %k"], text=True)
    for checkpoint in folder.glob(f"{RUN}/stages/parser/*.unfinished/checkpoint.safetensors"):
        for number, comment in map(str.split, queue.splitlines()):
            if (name := checkpoint.parent.stem) in comment:
                subprocess.run(["scancel", number], check=True)
                return name
    return None


def test_the_sample_scores_as_locally_though_a_job_is_cancelled(tmp_path, slurm):
    for folder in (local := tmp_path / "local", cluster := tmp_path / "cluster"):
        folder.mkdir()
    cancelled, account = None, tmp_path / "cluster.log"
    with (
        account.open("w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "elmolex", "run", *OPTIONS],
            cwd=cluster,
            env=os.environ | {"ELMOLEX_CHECKPOINT_SECONDS": "1"},
            stdout=log,
            stderr=log,
        ) as run,
    ):
        while run.poll() is None and not cancelled:
            time.sleep(0.5)
            cancelled = cancel_a_parser_midway(cluster)
    assert run.returncode == 0, account.read_text()[-5000:]
    assert "resuming in epoch" in (cluster / RUN / f"logs/parser/{cancelled}.log").read_text()

    assert elmolex_process("run", cwd=local).returncode == 0
    summary = (local / RUN / "summary.tsv").read_text()
    assert "gl_sample\tfast" in summary and (cluster / RUN / "summary.tsv").read_text() == summary
    for weights in local.glob(f"{RUN}/models/**/*.safetensors"):
        assert (cluster / weights.relative_to(local)).read_bytes() == weights.read_bytes()
