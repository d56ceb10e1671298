"""A training that is killed and started again ends with the weights of an unbroken one."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, suppress

import psutil
import pytest
import torch

from elmolex.errors import ElmolexError
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.base import unfinished_folder
from elmolex.experiments.stages.description import Description
from elmolex.experiments.stages.networks import TrainNetwork
from elmolex.training.checkpoint import Checkpoint
from elmolex.training.loop import train
from elmolex.training.settings import TrainingSettings
from tests.network import builders
from tests.support import SPANISH, assert_ended, quick_config, write

PLATEAU = {"patience": 1, "max_decays": 3, "averaging": 0.9, "learning_rate": 0.3}


class Interrupted(Exception):
    pass


class Interrupting(Checkpoint):
    def __init__(self, path, saves, key="key"):
        super().__init__(path, key, 0)
        self.left = saves

    def save(self, snapshot):
        super().save(snapshot)
        self.left -= 1
        if not self.left:
            raise Interrupted


def trained(build, settings, checkpoint=None):
    network, data = build(), builders.examples()
    settings = TrainingSettings(**{"max_epochs": 5, "batch_size": 3, **settings})
    history = train(network, data[:6], data[6:8], settings, 1, checkpoint)
    figures = [(epoch.loss, epoch.dev, epoch.learning_rate) for epoch in history.epochs]
    return network.state_dict(), figures


def assert_same(one, other):
    assert one[1] == other[1] and one[0].keys() == other[0].keys()
    assert all(torch.equal(one[0][name], other[0][name]) for name in one[0])


@pytest.mark.parametrize(
    ("build", "settings"),
    [
        (builders.language_model, PLATEAU),
        (builders.tagger, PLATEAU),
        (builders.parser, PLATEAU),
        (builders.joint, {"schedule": "linear"}),
    ],
)
def test_interrupted_after_every_batch(tmp_path, build, settings):
    unbroken, starts, resumed = trained(build, settings), 0, None
    while not resumed:
        starts += 1
        with suppress(Interrupted):
            resumed = trained(build, settings, Interrupting(tmp_path / "c", 1))
    assert starts == 2 * len(unbroken[1]) + 1
    assert_same(resumed, unbroken)


def test_a_full_disk_leaves_the_last_checkpoint(tmp_path, monkeypatch, caplog):
    with pytest.raises(Interrupted):
        trained(builders.tagger, PLATEAU, Interrupting(tmp_path / "c", 3))

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(ElmolexError, match="c: .*No space left"):
        patch.setattr(os, "fsync", full)
        trained(builders.tagger, PLATEAU, Checkpoint(tmp_path / "c", "key", 0))
    assert list(tmp_path.iterdir()) == [tmp_path / "c"]
    with caplog.at_level("INFO", "elmolex"):
        resumed = trained(builders.tagger, PLATEAU, Checkpoint(tmp_path / "c", "key", 0))
    assert "resuming in epoch 2, after batch 1" in caplog.text
    assert_same(resumed, trained(builders.tagger, PLATEAU))


@pytest.mark.parametrize(("key", "cut"), [("other", None), ("key", -1), ("key", 0)])
def test_a_foreign_or_damaged_checkpoint_is_not_used(tmp_path, key, cut):
    with pytest.raises(Interrupted):
        trained(builders.tagger, {}, Interrupting(path := tmp_path / "c", 3))
    write(path, path.read_bytes()[:cut])
    started_again = trained(builders.tagger, PLATEAU, Checkpoint(path, key, 60))
    assert_same(started_again, trained(builders.tagger, PLATEAU))


def test_every_kind_of_job_resumes(run, encoder, tmp_path, monkeypatch):
    tiny = {"best": {"transformer": {"model": str(encoder)}}}
    monkeypatch.chdir(run.parents[2])
    monkeypatch.setattr(
        "elmolex.training.checkpoint.Checkpoint", lambda path, key, _: Interrupting(path, 2, key)
    )
    jobs = Plan(quick_config(systems=["paper", "best"], settings=tiny)).jobs.by_output
    kinds = {
        (stage.rule, bool(stage.transformer), bool(stage.continue_from)): (output, stage)
        for output, stage in jobs.items()
        if isinstance(stage, TrainNetwork)
    }
    assert {rule for rule, *_ in kinds} >= {"segmenter", "tagger_fold", "transfer_parser"}
    for output, stage in kinds.values():
        with pytest.raises(Interrupted):
            stage.execute(again := tmp_path / output, 1)
        with monkeypatch.context() as patch:
            patch.setattr("elmolex.training.checkpoint.Checkpoint", Checkpoint)
            stage.execute(again, 1)
        for path in output.rglob("*.safetensors"):
            assert (tmp_path / path).read_bytes() == path.read_bytes()
        histories = (json.loads((job / "history.json").read_text()) for job in (output, again))
        assert len({tuple(epoch["loss"] for epoch in one["epochs"]) for one in histories}) == 1


def parser_job(train_file, **training):
    """With all that it needs made, in the current folder."""
    settings = {"fast": {"parser": {"training": {"max_epochs": 4, **training}}}}
    data = {"es_sample": {"train": train_file}}
    config = quick_config(treebanks=["es_sample"], systems=["fast"], settings=settings, data=data)
    for output, stage in Plan(config).jobs.by_output.items():
        if stage.rule == "parser":
            return output, stage
        if stage.rule in ("check_treebank", "compile_lexicon"):
            stage.execute(output, 1)
    raise AssertionError


def test_the_key_follows_the_data_and_the_settings_but_not_the_time(tmp_path):
    text = SPANISH["train"].read_text()
    with chdir(tmp_path):
        key = parser_job(mine := write(tmp_path / "mine.conllu", text))[1]._key()
        assert parser_job(mine)[1]._key() == key
        assert parser_job(mine, clip=1)[1]._key() != key
        assert parser_job(write(mine, text.replace("\tdet\t", "\tamod\t", 1)))[1]._key() != key


def test_a_job_survives_signals(tmp_path):
    with chdir(tmp_path):
        output, stage = parser_job(SPANISH["train"])
        checkpoint = unfinished_folder(output) / "checkpoint.safetensors"

        def start(path):
            job = Description(
                module=type(stage).__module__,
                name=type(stage).__name__,
                fields=stage.model_dump(mode="json"),
                label="job",
                digest="",
                output=path,
                log=tmp_path / "job.log",
                receipt=tmp_path / "receipt.json",
            )
            description = write(tmp_path / "job.json", job.model_dump_json())
            command = [
                sys.executable,
                "-m",
                "elmolex.experiments.workflow.job",
                description,
                "1",
                str(os.getpid()),
            ]
            environment = os.environ | {"ELMOLEX_CHECKPOINT_SECONDS": "0"}
            return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

        for epoch, number in enumerate((signal.SIGKILL, signal.SIGINT, signal.SIGTERM), 1):
            with start(output) as job:
                next(line for line in job.stderr if line.startswith(f"[job] epoch {epoch}/"))
                workers = psutil.Process(job.pid).children()
                time.sleep(0.02 * epoch)
                job.send_signal(number)
            assert_ended(workers)
            assert job.returncode in (-number, 128 + number)
            assert checkpoint.exists() and not output.exists()
        assert "resuming in epoch" in start(output).communicate()[1]
        stage.execute(unbroken := tmp_path / "unbroken", 1)
        assert not checkpoint.parent.exists()
        (weights,) = (path.relative_to(unbroken) for path in unbroken.rglob("*.safetensors"))
        assert (output / weights).read_bytes() == (unbroken / weights).read_bytes()
        assert len(json.loads((output / "history.json").read_text())["epochs"]) == 4
