import shutil
import signal
import subprocess
import sys

import psutil
import pytest
import yaml

import elmolex
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.processes import lock_holder
from tests.support import QUICK, SPANISH, assert_ended, assert_valid, elmolex_process, write


def test_30_sentences_with_only_upos_and_trees_give_a_model(tmp_path):
    sentences = list(read_conllu(SPANISH["train"]))[:30]
    for sentence in sentences:
        sentence.comments = []
        for word in sentence.words:
            word.lemma = word.xpos = word.feats = "_"
    write_conllu(treebank := tmp_path / "mi corpus (año 1).conllu", sentences)
    write(tmp_path / "small.yaml", yaml.safe_dump({"preset": "fast", **QUICK["settings"]["fast"]}))
    generic = "udpipe.tokenizer.model=generic"
    options = [
        "--out",
        "my model",
        "--system",
        "small.yaml",
        "--set",
        generic,
        "--set",
        "hold_out=true",
    ]
    result = elmolex_process("train", "--train", treebank.name, *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "parser: epoch 1/" in result.stderr and "LAS" in result.stdout
    assert len((result.stdout + result.stderr).splitlines()) <= 40
    assert {path.name for path in tmp_path.iterdir()} == {treebank.name, "small.yaml", "my model"}
    assert_valid(elmolex.load(tmp_path / "my model").parse("Voy al mar.").to_conllu(), tmp_path)


def test_a_bad_treebank_gets_one_line_and_leaves_nothing(tmp_path):
    path = write(tmp_path / "a.conllu", SPANISH["dev"].read_text().replace("\t0\t", "\t99\t", 1))
    result = elmolex_process("train", "--train", path, "--out", tmp_path / "m")
    assert result.returncode == 1 and list(tmp_path.iterdir()) == [path]
    assert result.stderr.count("\n") == 1 and "a.conllu, line" in result.stderr
    assert "HEAD '99'" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "model"], "add --overwrite"),
        (["--out", ".", "--overwrite"], "is not a model"),
        (["--out", "new", "--set", "parser.encoder.sise=3"], "did you mean 'size'"),
        (["--out", "new", "--set", "parser"], "KEY=VALUE"),
        (["--out", "new", "--system", "udpip"], "did you mean 'udpipe'"),
        (["--out", "new", "--lexicon", "gone"], "gone: no such file"),
        (["--out", "new", "--from", "model"], "a paper model cannot be trained further"),
        (["--out", "new", "--from", "gone"], "gone: not a model folder"),
        (["--out", "new", "--from", "model", "--set", "parser.encoder.size=8"], "keeps the model"),
        (["--out", "new", "--raw-text", SPANISH["dev"]], "--raw-text: fast has no use for it"),
    ],
)
def test_train_refuses_before_it_writes(cli, model_folder, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model_folder, "model")
    result = cli("train", "--train", SPANISH["train"], *options)
    assert result.exit_code == 1 and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_overwrite_spares_what_else_is_in_the_folder(cli, model_folder, tmp_path):
    notes = write(shutil.copytree(model_folder, tmp_path / "m") / "parser/notes.txt", "mine")
    result = cli("train", "--train", SPANISH["train"], "--out", tmp_path / "m", "--overwrite")
    assert "notes.txt is not part of the model" in result.stderr and notes.read_text() == "mine"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_training_leaves_no_process_no_lock_and_no_model(cli, tmp_path, stop):
    options = ["train", "--train", SPANISH["train"], "--out", tmp_path / "m", "--system", "udpipe"]
    with subprocess.Popen(
        [sys.executable, "-m", "elmolex", *options], stderr=subprocess.PIPE, text=True
    ) as process:
        assert any("epoch 1/" in line for line in process.stderr)
        jobs = psutil.Process(process.pid).children(recursive=True)
        assert f"is at work in {tmp_path}/m.work: process {process.pid} on" in cli(*options).stderr
        process.send_signal(stop)
    assert_ended(jobs)
    assert [path.name for path in tmp_path.iterdir()] == ["m.work"]
    assert [lock_holder(path) for path in tmp_path.rglob("lock")] == [None, None]
