import json
import statistics
from contextlib import chdir
from dataclasses import replace

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.scoring import Evaluation
from elmolex.evaluation.summary import Summary
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.single import training as single_model
from elmolex.experiments.stages.cross_validation import CheckFolds
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.store.trained_on import trained_on
from elmolex.training.blocks import forms_of
from tests.support import PORTUGUESE, SPANISH, quick_config, run_in_process

_TINY = [
    "--set=parser={encoder: {size: 8, layers: 1}, training: {max_epochs: 1, min_batches: 1}}",
    "--folds=2",
]


def settings(files, **keys):
    data = {"xx_mine": {"train": files, "sources": [], **keys}}
    return {"treebanks": ["xx_mine"], "systems": ["fast"], "data": data}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """24 whole trees, with 3 half-done and 3 bare sentences; then another treebank, with copies."""
    folder, own = tmp_path_factory.mktemp("files"), list(read_conllu(SPANISH["train"]))[:30]
    for place in (2, 3, 17):
        own[place].words[0].head = own[place].words[0].deprel = "_"
        own[place + 10] = own[place + 10].without_annotation()
    write_conllu(folder / "own.conllu", own)
    write_conllu(folder / "other.conllu", [*list(read_conllu(PORTUGUESE))[:20], own[0], own[-1]])
    return [folder / "own.conllu", folder / "other.conllu"]


@pytest.fixture(scope="module")
def finished(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("folds")
    return folder / run_in_process(folder, **settings(files, cross_validate=2)).run


def forms(path):
    return list(map(forms_of, read_conllu(path)))


def test_each_own_sentence_is_parsed_by_a_model_that_did_not_train_on_it(finished, files):
    assert forms(finished / "predictions/fast/xx_mine/out-of-fold.conllu") == forms(files[0])
    held_out = []
    for fold in ("xx_mine@cv-fold1", "xx_mine@cv-fold2"):
        model, corpus = finished / "models/fast" / fold, finished / "stages/split_fold" / fold
        held_out += (sentences := list(read_conllu(corpus / "held-out.conllu")))
        assert trained_on(model, sentences) == []
        assert len(trained_on(model, read_conllu(files[1]))) == 21
    assert sorted(map(forms_of, held_out)) == sorted(forms(files[0]))


def test_the_scores_are_the_scorers_on_the_whole_trees_of_the_first_file(finished):
    path, gold = finished / "scores/fast/xx_mine.json", finished / "data/xx_mine/cv.conllu"
    score = json.loads(path.read_text())
    assert len(forms(gold)) == 24
    assert (
        score["cv_metrics"]
        == Evaluation(gold, finished / "predictions/fast/xx_mine/cv.conllu").f1()
    )
    assert score["validation_errors"]["cv"] == 0
    tags = [fold["metrics"]["UPOS"] for fold in score["cross_validation"]["folds"]]
    assert min(tags) <= score["cv_metrics"]["UPOS"] <= max(tags)
    assert f"± {statistics.stdev(tags):.2f}" in Summary([path]).folds_text()
    # Only the stored value keeps the name that reads as cross-validated.
    assert (score["route"], " no-dev " in Summary([path]).to_text()) == ("folds", True)


def test_the_held_out_tenth_is_of_the_first_file(finished, files):
    corpus = finished / "stages/check_treebank/xx_mine"
    dev = forms(corpus / "dev.conllu")
    assert len(dev) == 3
    assert set(dev) <= set(forms(files[0])) - set(forms(corpus / "train.conllu"))


def test_a_learning_curve_trains_on_nested_shares(files, tmp_path):
    with chdir(tmp_path):
        plan = Plan(quick_config(**settings(files, cross_validate=2, learning_curve=True)))
        for output, stage in plan.jobs.by_output.items():
            if stage.rule in ("check_folds", "split_fold"):
                stage.execute(output, 1)
    folds = tmp_path / plan.run / "stages/split_fold"
    names = [f"xx_mine@cv-fold1{share}" for share in ("-quarter", "-half", "")]
    quarter, half, whole = (set(forms(folds / name / "own.conllu")) for name in names)
    assert quarter < half < whole
    assert len({(folds / name / "test.conllu").read_text() for name in names}) == 1


def test_a_start_model_that_knows_the_sentences_is_refused(finished, files, tmp_path):
    manifest = finished / "models/fast/xx_mine/model.json"
    fields = {"others": (), "dev": (), "encoding": "utf-8", "corpus": tmp_path}
    with pytest.raises(ElmolexError, match="has trained on 27 of the 27"):
        CheckFolds(own=(files[0],), start_manifest=manifest, **fields).run(tmp_path, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--folds=25"], "its 24 cannot fill 25 folds")],
)
def test_train_refuses_folds_that_cannot_be_made(cli, files, tmp_path, options, message):
    result = cli("train", "--train", files[0], "--out", tmp_path / "m", *options)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_review_asks_a_model_only_about_what_it_has_not_trained_on(cli, finished, files, tmp_path):
    model, own = finished / "models/fast/xx_mine", list(read_conllu(files[0]))
    new = list(read_conllu(SPANISH["dev"]))
    rows = [replace(row, upos="INTJ") if row.id == "2" else row for row in own[0].rows]
    write_conllu(path := tmp_path / "new.conllu", [replace(own[0], rows=rows), *new, own[12]])
    result = cli("review", path, "--model", model, "--json")
    found, lines = json.loads(result.stdout), path.read_text().split("\n")
    assert "1 of the 26 annotated sentences, which are not reviewed" in result.stderr
    assert {one["sent_id"] for one in found["doubts"]} == {one.comment("sent_id") for one in new}
    for doubt in found["doubts"]:
        cell = lines[doubt["line"] - 1].split("\t")[
            {"UPOS": 3, "HEAD": 6, "DEPREL": 7}[doubt["column"]]
        ]
        assert cell == doubt["given"] != doubt["suggested"]
        # A head is the best tree's.
        least = 0 if doubt["column"] == "HEAD" else doubt["given_probability"]
        assert least <= doubt["suggested_probability"] <= 1


def test_review_trains_folds_in_place_of_a_model_that_knows_the_file(
    cli, finished, files, monkeypatch
):
    parsers, make = [], single_model.make

    def make_noted(plan, targets, *others):
        parsers.extend(targets)
        make(plan, targets, *others)

    monkeypatch.setattr(single_model, "make", make_noted)
    result = cli("review", files[0], "--model", finished / "models/fast/xx_mine", "--json", *_TINY)
    found = json.loads(result.stdout)
    assert "so it is not used" in result.stderr
    assert len(parsers) == 2
    assert len({one["sent_id"] for one in found["doubts"]}) == 27
