"""Sweeps, and learning curves without folds."""

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.score_file import ScoreFile, read_score
from elmolex.evaluation.scoring import Evaluation
from elmolex.evaluation.summary import Summary
from elmolex.experiments.config.sweeps import resolve_sweep
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.prediction import Predict
from elmolex.formats.conllu import read_conllu
from elmolex.locations import PROJECT
from elmolex.reports.trials import learning_curve_figure, learning_curve_table, sweep_table
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.store.folder import check_files, read_manifest
from elmolex.store.trained_on import trained_on
from tests.support import PORTUGUESE, SPANISH, quick_config, run_in_process

RATES = {"parser": {"training": {"learning_rate": [1e-9, 0.02]}}}
UDPIPE = {"udpipe": {"udpipe": {"parser": {"learning_rate": [0.0, 0.02]}}}}


def swept(own, **others):
    return resolve_sweep("mine", {"mine": {"preset": "fast"} | own} | others, UDPipeSettings())


@pytest.mark.parametrize(
    ("parser", "count"),
    [
        ({"encoder": {"layers": [1, 2, 3], "size": [8, 16]}}, 6),
        ({"encoder": {"layers": [2]}}, 1),
        ({"training": {"betas": [0.8, 0.9]}}, 1),
        ({"training": {"betas": [[0.8, 0.9], [0.9, 0.9]]}}, 2),
        ({"features": {"ngrams": {"inner": [2, 3]}}}, 1),
        ({"features": {"ngrams": {"inner": [[], [2, 3]]}}}, 2),
        ({"heads": {"tags": {"columns": ["upos", "xpos", "feats"]}}}, 1),
        ({"features": {"length": {"size": [4, 8]}}}, 2),
    ],
)
def test_a_list_is_a_sweep_unless_the_setting_takes_one(parser, count):
    plugins = [str(PROJECT / "examples/plugin/my_parts.py")] * ("length" in str(parser))
    found = swept({"parser": parser, "plugins": plugins, "transformer": {"layers": [1, 2]}})
    assert len(found) == len({one.system.model_dump_json() for one in found}) == count
    assert all(one.system.hold_out == (count > 1) for one in found)


def test_a_value_is_laid_over_the_preset_and_a_sweep_is_inherited():
    lists = {"features": {"word": ["none", {"size": 7}]}, "encoder": {"size": [8, 16]}}
    off, on = swept({"parser": {"encoder": {"size": 9}}}, fast={"parser": lists})
    assert off.system.parser.features.word is None and on.system.parser.encoder.size == 9
    assert (on.system.parser.features.word.size, on.system.parser.features.word.dropout) == (7, 0.4)


@pytest.mark.parametrize(
    ("settings", "data", "message"),
    [
        ({"parser": {"encoder": {"size": [8, -1]}}}, SPANISH, "encoder.size.*not -1"),
        ({"tags_only": [True, False]}, SPANISH, "cannot be swept"),
        (RATES | {"hold_out": False}, {"train": PORTUGUESE}, "no dev set or held-out"),
        (RATES, {"test": SPANISH["test"]}, "no dev set or held-out"),
        ({}, {"test": SPANISH["test"], "learning_curve": True}, "can have no learning curve"),
    ],
)
def test_what_cannot_be_chosen_or_measured_is_refused(settings, data, message):
    changes = {"settings": {"fast": settings}, "data": {"xx": dict(data)}}
    with pytest.raises(ElmolexError, match=message):
        Plan(quick_config(treebanks=["xx"], systems=["fast"], **changes))


def test_no_choice_reads_the_test_set_and_every_seed_and_fold_has_its_trials():
    changes = {"settings": {"fast": RATES}, "data": {"es_sample": {"cross_validate": 2}}}
    plan = Plan(quick_config(treebanks=["es_sample"], systems=["fast"], seeds=[1, 2], **changes))
    jobs, models = plan.jobs, [model for own in plan.models.values() for model in own]
    assert "check_test_set" not in {jobs.by_output[job].rule for job in jobs.leading_to(*models)}
    stages = [jobs.by_output[job] for job in plan.needed]
    assert {stage.model for stage in stages if isinstance(stage, Predict)} == set(models)
    first, second = ([one.scores for one in jobs.by_output[model].trials] for model in models)
    assert first == second and len(first[0]) == 2
    assert sum(stage.rule == "parser" for stage in stages) == 2 * 2 * 3


def test_the_dev_set_chooses_and_the_choice_is_scored(tmp_path):
    plan = run_in_process(tmp_path, treebanks=["es_sample"], systems=["udpipe"], settings=UDPIPE)
    run, score = tmp_path / plan.run, read_score(tmp_path / plan.scores[0])
    dev = sorted(run.glob("stages/score_trial/*/dev.conllu"))
    assert score.choice.dev == [Evaluation(SPANISH["dev"], one).f1()["LAS"] for one in dev]
    assert score.choice.dev[0] < score.choice.dev[1] == score.dev_metrics["LAS"]
    assert score.settings["udpipe"]["parser"]["learning_rate"] == 0.02
    check_files(model := run / "models/udpipe/es_sample", manifest := read_manifest(model))
    assert manifest.files == read_manifest(run / "models/udpipe@trial2/es_sample").files
    lost, won = sweep_table(Experiment("x", [score])).to_tsv().splitlines()[1:]
    assert lost.endswith("\t\t") and won.endswith(f"\tyes\t{score.metrics['LAS']:.2f}")
    assert "learning_rate = 0.02" in (run / "report.html").read_text().partition("<h2>Sweep")[2]


def test_treebanks_that_chose_differently_are_averaged_unless_the_sweep_differs():
    def score(treebank, folds, values):
        names = {"format_version": 3, "experiment": "x", "system": "s", "treebank": treebank}
        sweep = [{"tag_folds": value} for value in values]
        return ScoreFile(**names, metrics={"UPOS": 1}, settings={"tag_folds": folds}, sweep=sweep)

    scores = [score("aa", 2, (2, 3)), score("bb", 3, (2, 3)), score("cc", 2, (2, 4))]
    kept, left_out = next(iter(Experiment("x", scores).means.values()))
    assert (len(kept), [one.apart for one in left_out]) == (2, ["other settings (sweep)"])


def test_a_learning_curve_ends_at_the_systems_score_and_trains_on_no_scored_sentence(tmp_path):
    data = {"xx": {"train": PORTUGUESE, "learning_curve": [0.5], "sources": []}}
    plan = run_in_process(tmp_path, treebanks=["xx"], systems=["fast"], data=data)
    run, score = tmp_path / plan.run, read_score(path := tmp_path / plan.scores[0])
    (half,), (whole,) = score.learning_curve
    assert (score.split, whole.metrics) == ("dev", score.headline)
    for name, point, size in (("xx@half", half, 36), ("xx", whole, 72)):
        model, dev = run / "models/fast" / name, read_conllu(run / "data/xx/dev.conllu")
        assert len(trained_on(model, read_conllu(PORTUGUESE))) == point.train_sentences == size
        assert trained_on(model, dev) == []
    experiment = Experiment("x", [score])
    rows = learning_curve_table(experiment).to_tsv().splitlines()
    assert rows[1].startswith("xx\tfast\tdev\t50.0\t36\t") and len(rows) == 3
    line, *_ = learning_curve_figure(experiment).axes[0].get_lines()
    assert line.get_xydata().tolist() == [[36, half.metrics["LAS"]], [72, whole.metrics["LAS"]]]
    assert "Learning curve" in Summary([path]).to_text()
    assert "<h2>Learning curve" in (run / "report.html").read_text()


def test_the_folds_learning_curve_is_in_the_same_table():
    def fold(share, value):
        scores = dict.fromkeys(("metrics", "gold_segmentation_metrics"), {"LAS": value})
        return {"share": share, "train_sentences": 80 * share, **scores}

    folds = {"folds": [fold(1, 60), fold(1, 70)], "learning_curve": [fold(0.5, 40), fold(0.5, 50)]}
    names = {"format_version": 3, "experiment": "x", "system": "s", "treebank": "aa"}
    score = ScoreFile(**names, cv_metrics={"LAS": 65}, cross_validation=folds)
    table = learning_curve_table(Experiment("x", [score])).without_empty_columns()
    assert table.to_tsv().splitlines()[1:] == [
        "aa\ts\tcv\t50.0\t40\t45.00",
        "aa\ts\tcv\t100.0\t80\t65.00",
    ]
