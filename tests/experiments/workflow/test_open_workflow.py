"""Users' own rules and parsers, changed data and code, and killed runs. Nothing here is neural."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import psutil
import pytest
import yaml

from elmolex.evaluation.score_file import read_score
from elmolex.formats.files import sha256
from tests.experiments.stages.test_external import FROM_TEXT
from tests.experiments.workflow.test_snakemake import rules_in, snakemake
from tests.support import (
    PORTUGUESE,
    QUICK,
    SPANISH,
    assert_ended,
    elmolex_process,
    warm_python,
    write,
)

RUN = "results/runs/mine"
OWN_SNAKEFILE = """
from elmolex import SNAKEFILE

configfile: "config.yaml"

rule mine:
    input: "words/theirs/हिन्दी.txt"

module elmolex:
    snakefile: SNAKEFILE
    config: config

use rule * from elmolex as elmolex_*

rule count:
    input:
        "results/runs/mine/predictions/{system}/{treebank}/test.conllu",
        "results/runs/mine/data/{treebank}/train.conllu",
        "results/runs/mine/data/{treebank}/dev.conllu",
        "results/runs/mine/data/{treebank}/test.txt",
    output: "words/{system}/{treebank}.txt"
    shell: "grep -c root {input[0]} > {output}"
"""


def write_config(folder, code="xx", files=SPANISH, **external):
    settings = {
        name: {"external": one} for name, one in (external or {"theirs": FROM_TEXT}).items()
    }
    config = {"experiment": "mine", "treebanks": [code], "systems": list(settings)}
    data = {code: {split: str(path) for split, path in files.items()}}
    write(folder / "config.yaml", yaml.safe_dump(config | {"data": data, "settings": settings}))


def plain_snakemake(folder, *arguments):
    command = [warm_python(), "-m", "snakemake", "--cores", "2", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def test_a_users_rule_asks_a_module_for_the_documented_files(tmp_path):
    train = shutil.copyfile(SPANISH["train"], tmp_path / "a <b> {c}.conllu")
    write_config(tmp_path, "हिन्दी", SPANISH | {"train": train})
    write(tmp_path / "Snakefile", OWN_SNAKEFILE)
    status, output = plain_snakemake(tmp_path, "--logger", "elmolex")
    assert status == 0 and rules_in(output) == {"count"}, output
    assert int((tmp_path / "words/theirs/हिन्दी.txt").read_text()) > 10
    assert "Nothing to be done" in plain_snakemake(tmp_path)[1]
    status, output = plain_snakemake(tmp_path, "words/theirs/yy.txt")
    assert status != 0 and "this run has no external_parse for theirs/yy/test" in output
    assert "KeyError" not in output


def test_plain_snakemake_and_its_own_options_work_in_a_new_folder(cli, tmp_path):
    assert cli("init", tmp_path).exit_code == 0
    train = shutil.copyfile(SPANISH["train"], tmp_path / "train.conllu")
    write_config(tmp_path, files=SPANISH | {"train": train})
    status, output = plain_snakemake(tmp_path)
    assert status == 0 and "theirs on xx: test LAS" in output and not rules_in(output), output
    score = (tmp_path / RUN / "scores/theirs/xx.json").rename(tmp_path / "score")
    assert "not running: 1 waiting" in cli("status", tmp_path / RUN).stdout
    score.rename(tmp_path / RUN / "scores/theirs/xx.json")
    assert "good condition" in plain_snakemake(tmp_path, "--lint")[1]
    forced = rules_in(plain_snakemake(tmp_path, "--dry-run", "--forcerun", "external_parse")[1])
    assert {"external_parse", "score"} <= forced and "external_train" not in forced

    shutil.copyfile(PORTUGUESE, train)
    summary = plain_snakemake(tmp_path, "--summary")[1]
    assert re.search("check_treebank/xx\t.*params changed\tupdate pending", summary)
    assert "Nothing to be done" in plain_snakemake(tmp_path, "--rerun-triggers", "mtime")[1]
    trained = (checked := tmp_path / RUN / "data/xx/train.conllu").read_bytes()
    backup = shutil.copytree(tmp_path / RUN, tmp_path / "backup")
    assert plain_snakemake(tmp_path, "--touch")[0] == 0
    # Snakemake's records are not those of a run that is put back from a backup.
    touched = (tmp_path / RUN).rename(tmp_path / "touched")
    backup.rename(tmp_path / RUN)
    assert "external_train" in rules_in(plain_snakemake(tmp_path, "--dry-run")[1])
    shutil.rmtree(tmp_path / RUN)
    touched.rename(tmp_path / RUN)
    assert "not running: 1 done" in cli("status", tmp_path / RUN).stdout
    # With no records of Snakemake's, and from a Snakefile of the user's.
    shutil.rmtree(tmp_path / ".snakemake")
    write(tmp_path / "Snakefile", OWN_SNAKEFILE)
    assert "Nothing to be done" in plain_snakemake(tmp_path, f"{RUN}/summary.tsv")[1]
    assert checked.read_bytes() == trained

    # Nothing is left that is newer than the old results.
    shutil.copyfile(SPANISH["train"], train)
    assert plain_snakemake(tmp_path, f"{RUN}/stages/check_treebank/xx")[0] == 0
    shutil.rmtree(tmp_path / RUN / "stages")
    output = plain_snakemake(tmp_path, f"{RUN}/summary.tsv", "--dry-run")[1]
    assert {"elmolex_external_train", "elmolex_score"} <= rules_in(output)


def test_a_run_replaces_only_what_is_its_own(tmp_path):
    config = {"experiment": "mine", "treebanks": ["xx"], "systems": ["udpipe"]}
    data = {"xx": {split: str(path) for split, path in SPANISH.items()}}
    write(
        tmp_path / "config.yaml", yaml.safe_dump(config | {"data": data, "udpipe": QUICK["udpipe"]})
    )
    model = f"{RUN}/models/udpipe/xx"
    assert snakemake(tmp_path, model)[0] == 0
    # A run that is killed while it assembles the model leaves this.
    shutil.copytree(tmp_path / model, tmp_path / ".snakemake/backups" / model)
    card = write(tmp_path / model / "README.md", "My card.")
    for options in (["--forcerun", "assemble_model"], ["--config", "udpipe={beam: 2}"]):
        status, output = snakemake(tmp_path, model, *options)
        assert status != 0 and "README.md has text of yours" in output and "Traceback" not in output
        assert card.read_text() == "My card." and (card.parent / "model.json").exists()
    shutil.rmtree(tmp_path / RUN / "jobs")
    status, output = snakemake(tmp_path, model)
    assert status != 0 and "from an earlier release or from another hand" in output


def test_a_module_takes_no_prefix(tmp_path):
    write_config(tmp_path)
    write(
        tmp_path / "Snakefile",
        OWN_SNAKEFILE.replace("config: config", "config: config\n    prefix: 'a'"),
    )
    status, output = plain_snakemake(tmp_path)
    assert status != 0 and "prefix cannot move the results" in output


def test_results_go_by_the_contents_of_files_and_name_other_code(tmp_path):
    files = {split: shutil.copyfile(path, tmp_path / path.name) for split, path in SPANISH.items()}
    write_config(tmp_path, files=files)
    assert snakemake(tmp_path, "record")[0] == 0
    score = tmp_path / RUN / "scores/theirs/xx.json"

    # The files' dates say nothing, and Snakemake's own records may be gone.
    shutil.rmtree(tmp_path / ".snakemake")
    files["train"].touch()
    write(files["test"], "not a treebank")
    assert snakemake(tmp_path)[0] != 0
    os.utime(shutil.copyfile(PORTUGUESE, files["test"]), (1, 1))
    status, output = snakemake(tmp_path, "record")
    assert status != 0 and "was made on other data" in output and "`experiment`" in output
    model = (tmp_path / RUN / "models/theirs/xx/job.json").stat().st_mtime_ns
    assert snakemake(tmp_path)[0] == 0
    assert json.loads(score.read_text())["data_checksums"][files["test"].name] == sha256(PORTUGUESE)
    assert (tmp_path / RUN / "models/theirs/xx/job.json").stat().st_mtime_ns == model

    receipt = tmp_path / RUN / "jobs/external_train/theirs/xx.json"
    write(receipt, json.dumps(json.loads(receipt.read_text()) | {"code": "other"}))
    output = snakemake(tmp_path)[1]
    assert "Nothing to be done" in output
    for text in (output, elmolex_process("status", cwd=tmp_path).stdout):
        assert re.search("come from other code.*theirs on xx.*redo_outdated=true", text)
    output = snakemake(tmp_path, "--dry-run", "--config", "redo_outdated=true")[1]
    assert "other code" not in output and "check_treebank" not in rules_in(output)
    assert {"external_train", "external_parse", "score"} <= rules_in(output)


def test_an_upload_that_fails_replaces_its_score_and_the_tables_are_made(tmp_path):
    teams = {name: {"predictions": f"{name}.conllu", "input": "text"} for name in ("ana", "ben")}
    write_config(tmp_path, **teams)
    for name in teams:
        shutil.copyfile(SPANISH["test"], tmp_path / f"{name}.conllu")
    assert snakemake(tmp_path, "record", "--config", "export_epe=true")[0] == 0
    assert (tmp_path / RUN / "predictions/ana/xx/test.epe").exists()
    write(tmp_path / "ben.conllu", SPANISH["test"].read_text()[:900])
    # Snakemake calls no handler of a module.
    write(tmp_path / "Snakefile", OWN_SNAKEFILE)
    status, output = snakemake(tmp_path, "elmolex_record", "elmolex_tables", "-s", "Snakefile")
    assert status != 0 and "Traceback" not in output
    assert "ben.conllu" in read_score(tmp_path / "results/scores/mine/ben/xx.json").failure
    (row,) = re.findall(r"\| xx .*", (tmp_path / "results/tables/mine/las.md").read_text())
    assert row.count("100.00") == 1 and "failed" in row


def test_jobs_end_with_a_killed_run_and_a_refusal_names_it(tmp_path):
    write_config(tmp_path, theirs={"parse": "touch begun; sleep 100 # {text} {output}"})
    command = [sys.executable, "-m", "elmolex", "run"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as run:
        while not (tmp_path / "begun").exists():
            assert run.poll() is None
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        status, output = snakemake(tmp_path)
        run.kill()
    assert status != 0 and f"another run is at work in {RUN}: process {run.pid} on" in output
    assert_ended(children)
    assert "not running: 1 stopped" in elmolex_process("status", cwd=tmp_path).stdout


@pytest.mark.parametrize("command", [["run"], ["init"], ["train", "--train", "a", "--out", "m"]])
def test_a_folder_that_cannot_be_written_to_is_named(cli, monkeypatch, command):
    # Unlike a folder's permissions, this also stops root.
    if not os.path.isdir("/proc/self"):  # noqa: PTH112
        pytest.skip("needs /proc")
    monkeypatch.chdir("/proc")
    result = cli(*command)
    assert result.exit_code == 1 and "/proc: cannot be written to" in result.stderr
