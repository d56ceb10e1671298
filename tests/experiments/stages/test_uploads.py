"""The guide's shared task: five teams, of which one is invalid and one incomplete."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.single.jobs import make
from elmolex.reports import rebuild as rebuilding
from tests.reports.test_tables import rows_of
from tests.support import SAMPLE, write
from tests.test_guides import examples

GUIDE = "docs/shared-task.md"
GOLD = {path.name.partition("-")[0]: path for path in SAMPLE.glob("*/[ep]*-ud-test.conllu")}


def planned(**changes):
    config = yaml.safe_load(examples(GUIDE, "yaml")[0]) | {"ud_root": SAMPLE, "treebanks": [*GOLD]}
    return Plan(load_config(config | changes, from_file=True))


def upload(team, wrong=0, treebanks=GOLD):
    (folder := Path("uploads", team)).mkdir(parents=True)
    for code in treebanks:
        write(
            folder / f"{code}.conllu", GOLD[code].read_text().replace("\tdet\t", "\tdep\t", wrong)
        )


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rebuilding, "draw_figures", lambda *_: {})


def test_five_uploads_become_a_ranked_table_and_a_page():
    for team, wrong in {
        "R&D labe\u0301 ★": 3,
        "first": 0,
        "cut": 1,
        "third": 9,
        "__MACOSX": 0,
    }.items():
        upload(team, wrong)
    upload("half", 0, ["es_sample"])
    os.truncate("uploads/cut/pt_sample.conllu", 900)
    plan = planned(baseline="third")
    make(plan, [plan.page, plan.record], None, False)
    rebuilding.rebuild(Path("results"))
    rows = rows_of(Path("results"), "task/leaderboard")
    assert [(row["rank"], row["system"], row["missing"]) for row in rows] == [
        *(("1", "first", "0"), ("2", "R&D labé", "0"), ("3", "third", "0")),
        *(("4", "half", "1"), ("5", "cut", "1")),
    ]
    assert (rows[0]["LAS"], rows[3]["LAS"]) == ("100.00", "50.00")
    assert "uploads/cut/pt_sample.conllu, line" in plan.page.read_text()
    if shutil.which("pdflatex"):
        write(Path("paper.tex"), *examples(GUIDE, "latex"))
        done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True)
        assert done.returncode == 0 and b"Overfull" not in done.stdout


def test_the_page_compares_the_teams_with_the_winner():
    upload("a", 9)
    upload("winner")
    make(plan := planned(), [plan.page], None, False)
    assert "<option selected>winner<" in plan.page.read_text()


def test_a_team_is_withdrawn_only_once_its_folder_is_gone(caplog):
    upload("a")
    upload("b_c d")
    make(plan := planned(), [plan.record], None, False)
    with pytest.raises(ElmolexError, match="would record b_c-d again"):
        planned(retire="b_c-d").recorder.execute(plan.record, 1)
    shutil.rmtree("uploads/b_c d")
    for name, left in ("b-c-d", 2), ("b_c-d", 1):
        planned(retire=name).recorder.execute(plan.record, 1)
        assert len({path.parent for path in Path("results/scores").glob("*/*/*")}) == left
    assert caplog.text.count("has no scores of b") == 1


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("uploads/{team}/{treebank}.txt", "no file is named like"),
        ("elsewhere/{team}/{treebank}.conllu", "no file is named like"),
        ("uploads/{team}.conllu", "whole folder"),
        ("uploads/{treebank}/{team}/test.conllu", "before other placeholders"),
        ("uploads/{team}/{treebank}.conllu", "two systems would be named a-b"),
    ],
)
def test_uploads_that_cannot_be_found_or_told_apart_are_refused(pattern, message):
    upload("a b")
    upload("a-b")
    with pytest.raises(ElmolexError, match=message):
        planned(settings={"teams": {"external": {"predictions": pattern}}})
