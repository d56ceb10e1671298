import shutil
import signal
import subprocess
import sys

import psutil
import pytest
import yaml

import elmolex
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.single.jobs import make
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.lexicon.lemma_list import LemmaList
from elmolex.processes import lock_holder
from elmolex.store.folder import LEXICON, read_manifest
from elmolex.store.network import read_description
from tests.support import (
    QUICK,
    SAMPLE,
    SPANISH,
    assert_ended,
    assert_valid,
    elmolex_process,
    quick_config,
    write,
)


def test_30_sentences_with_only_upos_and_trees_give_a_model(tmp_path):
    sentences = list(read_conllu(SPANISH["train"]))[:30]
    for sentence in sentences:
        sentence.comments = []
        for word in sentence.words:
            word.lemma = word.xpos = word.feats = "_"
    write_conllu(treebank := tmp_path / "mi corpus (año 1).conllu", sentences)
    write(tmp_path / "small.yaml", yaml.safe_dump({"preset": "fast", **QUICK["settings"]["fast"]}))
    generic = "udpipe.tokenizer.model=generic"
    (tmp_path / "lemas").mkdir()
    write(tmp_path / "lemas/verb.exc", "supe saber\n")
    options = ["--out", "my model", "--system", "small.yaml", "--lemmas", "lemas"]
    options += ["--set", generic, "--set", "hold_out=true"]
    result = elmolex_process("train", "--train", treebank.name, *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "parser: epoch 1/" in result.stderr and "LAS" in result.stdout
    assert len((result.stdout + result.stderr).splitlines()) <= 40
    made = {path.name for path in tmp_path.iterdir()} - {treebank.name, "small.yaml", "lemas"}
    assert made == {"my model"} and "verb.exc" in (tmp_path / "my model/README.md").read_text()
    listed = read_description(tmp_path / "my model/parser").state.lemmas.listed
    assert LemmaList(listed).of_irregular("supe", "VERB") == ["saber"]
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
        (["--out", "new", "--lemmas", "gone"], "gone: is not a folder of lemmas"),
        (["--out", "new", "--from", "model"], "a paper model cannot be trained further"),
        (["--out", "new", "--from", "gone"], "gone: not a model folder"),
        (["--out", "new", "--from", "model", "--set", "parser.encoder.size=8"], "keeps the model"),
        (
            ["--out", "new", "--system", "udpipe", "--raw-text", SPANISH["dev"]],
            "--raw-text: udpipe has no use for it",
        ),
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
    assert lock_holder(tmp_path / "m.work/lock") is None


def test_train_is_a_function_call_that_needs_no_snakemake_and_leaves_torch_alone(tmp_path):
    script = f"""
import sys, psutil, torch, elmolex
state = torch.get_rng_state(), torch.get_num_threads()
settings = {QUICK["settings"]["fast"]!r}
model = elmolex.train(sys.argv[1], dev=sys.argv[2], out="m", settings=settings)
assert isinstance(model, elmolex.Model) and len(model.parse("Voy al mar.")) == 1
assert torch.equal(state[0], torch.get_rng_state()) and state[1] == torch.get_num_threads()
assert "snakemake" not in sys.modules and not psutil.Process().children()
"""
    result = subprocess.run(
        [sys.executable, "-c", script, SPANISH["train"], SPANISH["dev"]],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "fast: parser: epoch 1/2" in result.stderr and "F1 from the raw text" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_the_function_trains_the_workflows_model(run, tmp_path):
    lexicon = SAMPLE / "lexicons/es.conllul"
    settings = quick_config().settings["fast"]
    options = {"dev": SPANISH["dev"], "lexicon": lexicon, "settings": settings, "threads": 1}
    elmolex.train(SPANISH["train"], out=tmp_path / "m", **options)
    assert read_manifest(tmp_path / "m").files == read_manifest(run / "models/fast/es_sample").files
    with pytest.raises(elmolex.ElmolexError, match="holds a model already"):
        elmolex.train(SPANISH["train"], out=tmp_path / "m")


def test_folds_can_have_a_lexicon(tmp_path):
    data = {"es_sample": {"cross_validate": 2}}
    plan = Plan(quick_config(treebanks=[*data], systems=["fast"], data=data), tmp_path)
    (folds,) = plan.folds.values()
    lexicons = [plan.jobs.by_output[fold.model].lexicon for fold in folds]
    make(plan, lexicons, None, False)
    assert len(lexicons) == 2 and all((one / LEXICON).is_file() for one in lexicons)
