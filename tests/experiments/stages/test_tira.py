import json
import shutil

import pytest

from elmolex.experiments.stages.tira import TiraScore
from elmolex.experiments.stages.tira_interface import Entry, ModelShelf
from tests.support import assert_valid, write


def test_the_workflows_rehearsal_scores_as_the_run_does(run):
    rehearsal = json.loads((run / "tira/scores/paper.json").read_text())
    for code, scores in rehearsal["test_sets"].items():
        assert scores == json.loads((run / f"scores/paper/{code}.json").read_text())["metrics"]
    assert len(rehearsal["test_sets"]) == 3
    assert "goldfile" not in (run / "tira/folders/input/metadata.json").read_text()


def test_a_missing_or_invalid_output_scores_zero(run, tmp_path):
    shutil.copy(run / "tira/folders/gold/es_sample.conllu", tmp_path)
    write(tmp_path / "pt_sample.conllu", "nonsense")
    TiraScore(folders=run / "tira/folders", outputs=tmp_path).execute(tmp_path / "s.json", 1)
    scores = json.loads((tmp_path / "s.json").read_text())
    assert (scores["macro_average"]["LAS"], len(scores["failures"])) == (33.33, 2)


@pytest.mark.parametrize(
    ("lcode", "tcode", "chosen"),
    [("pt", "sample", "pt_sample"), ("es", "pud", "es_sample"), ("eu", "bdt", "mixed")],
)
def test_the_model_falls_back_to_the_language_then_to_mixed(run, tmp_path, lcode, tcode, chosen):
    shutil.copytree(run / "models/udpipe", tmp_path, dirs_exist_ok=True)
    (tmp_path / "gl_sample").rename(tmp_path / "mixed")
    entry = Entry(lcode=lcode, tcode=tcode, outfile="o")
    assert ModelShelf.in_folder(tmp_path).choose(entry).name == chosen


@pytest.mark.parametrize("options", [[], ["--presegmented"]])
def test_one_failing_test_set_does_not_stop_the_rest(run, cli, tmp_path, options):
    source = shutil.copytree(run / "tira/folders/input", tmp_path / "in")
    spanish, portuguese, galician = json.loads((source / "metadata.json").read_text())
    entries = [
        {"lcode": "xx"},
        spanish | {"lcode": "eu", "outfile": "eu.conllu"},
        spanish | {"outfile": "../escaped.conllu"},
        portuguese | {"rawfile": "gone", "psegmorfile": "gone"},
        galician,
    ]
    write(source / "metadata.json", "\ufeff" + json.dumps(entries))
    result = cli("tira", source, tmp_path / "out", "--models", run / "models/paper", *options)
    assert result.exit_code == 1 and "no model for eu_sample" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]
    (output,) = (tmp_path / "out").iterdir()
    assert output.name == "gl_sample.conllu"
    assert_valid(output.read_text(), tmp_path)


def test_no_output_replaces_a_file_that_the_metadata_names(run, cli, tmp_path):
    for part in ("input", "gold"):
        shutil.copytree(run / "tira/folders" / part, tmp_path, dirs_exist_ok=True)
    gold = (tmp_path / "es_sample.conllu").read_bytes()
    result = cli("tira", tmp_path, tmp_path, "--models", run / "models/udpipe")
    assert (
        "would overwrite" in result.stderr and (tmp_path / "es_sample.conllu").read_bytes() == gold
    )
