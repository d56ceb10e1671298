"""The recorded scores are of one state of the experiment, and none is lost."""

import json
import shutil
from contextlib import chdir

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import read_score
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.freshness import Freshness
from elmolex.experiments.workflow.hooks import RunHooks
from tests.experiments.stages.test_external import FROM_TEXT, FROM_WORDS, with_external
from tests.release.test_stored import TINY
from tests.support import PORTUGUESE, SAMPLE, SPANISH, run_in_process, write

OTHER = FROM_TEXT | {"parse": FROM_TEXT["parse"] + " --quick"}


def recorded(folder, external=FROM_TEXT, system="theirs", config=None, **files):
    data = {"es_sample": dict(SPANISH) | files}
    settings = {system: {"external": external}}
    shutil.rmtree(folder / "results/runs", ignore_errors=True)
    changes = with_external({}, data=data, systems=[system], settings=settings)
    plan = run_in_process(folder, **changes | (config or {}))
    with chdir(folder):
        plan.recorder.execute(plan.record, 1)
    return plan


def test_a_score_from_other_data_is_neither_replaced_nor_joined(tmp_path):
    recorded(tmp_path)
    recorded(tmp_path)
    recorded(tmp_path, FROM_WORDS, "another")
    before = {path: path.read_bytes() for path in tmp_path.glob("results/scores/*/*/*")}
    for changes in (
        {"train": PORTUGUESE},
        {"test": PORTUGUESE},
        {"test": PORTUGUESE, "system": "new"},
    ):
        with pytest.raises(ElmolexError, match="was made on other data.*`experiment`"):
            recorded(tmp_path, **changes)
    assert {path: path.read_bytes() for path in tmp_path.glob("results/scores/*/*/*")} == before
    assert len(before) == 2


def test_a_score_of_the_release_is_replaced_only_from_the_same_data(tmp_path):
    target = tmp_path / "results/scores/sample/theirs/es_sample.json"
    target.parent.mkdir(parents=True)
    shutil.copyfile(TINY / "scores/fast/es_sample.json", target)
    with pytest.raises(ElmolexError, match="was made on other data"):
        recorded(tmp_path)
    recorded(tmp_path, train=SPANISH["dev"], dev=[])
    assert read_score(target).external


def listed(folder, kind="scores"):
    return sorted("/".join(path.parts[-2:]) for path in folder.glob(f"results/{kind}/*/*/*"))


def test_a_system_recorded_anew_retires_its_other_seeds_on_that_treebank(tmp_path):
    recorded(tmp_path, config={"seeds": [1, 2], "treebanks": ["es_sample", "pt_sample"]})
    recorded(tmp_path, config={"seeds": [1]})
    assert len(listed(tmp_path)) == 4 and listed(tmp_path, "retired") == []
    recorded(tmp_path, OTHER, config={"seeds": [1]})
    assert listed(tmp_path) == [
        "theirs/es_sample.json",
        "theirs/pt_sample.json",
        "theirs@seed2/pt_sample.json",
    ]
    assert listed(tmp_path, "retired") == [
        "theirs/es_sample.1.json",
        "theirs@seed2/es_sample.1.json",
    ]


def test_a_dropped_system_is_named_and_can_be_retired(tmp_path, caplog):
    caplog.set_level("INFO", "elmolex")
    recorded(tmp_path, system="old")
    recorded(tmp_path)
    assert "also has old, which this config lacks; to drop: --config retire=old" in caplog.text
    recorded(tmp_path, config={"retire": "old"})
    assert listed(tmp_path) == ["theirs/es_sample.json"]
    assert listed(tmp_path, "retired") == ["old/es_sample.1.json"]
    with pytest.raises(ElmolexError, match="would record theirs again"):
        recorded(tmp_path, config={"retire": "theirs"})


def test_a_second_baseline_is_refused(tmp_path):
    recorded(tmp_path, system="one", config={"baseline": "one"})
    with pytest.raises(ElmolexError, match="has the baseline one, and this run two"):
        recorded(tmp_path, system="two", config={"baseline": "two"})
    assert listed(tmp_path) == ["one/es_sample.json"]


def test_a_score_of_other_code_is_recorded_only_on_request(tmp_path):
    plan = recorded(tmp_path)
    with chdir(tmp_path):
        stored = json.loads(plan.scores[0].read_text())
        assert len(stored["modules"]) == 3
        edited = dict.fromkeys(stored["modules"], "x")
        write(plan.scores[0], json.dumps(stored | {"modules": edited}))
        with pytest.raises(ElmolexError, match="other code.*record_outdated=true"):
            plan.recorder.record(plan.scores, {})
        plan.recorder.model_copy(update={"outdated": True}).record(plan.scores, {})
    assert listed(tmp_path, "retired") == ["theirs/es_sample.1.json"]


def test_a_run_that_only_borrows_the_name_conll18_must_have_its_settings(tmp_path, monkeypatch):
    def check(**changes):
        given = {"ud_root": SAMPLE, "treebanks": ["pt_sample"], "systems": ["paper"]}
        plan = Plan(load_config(given | changes, from_file=False))
        RunHooks(plan, Freshness(plan))._check_recordable()

    monkeypatch.chdir(tmp_path)
    check()
    (folder := tmp_path / "results/scores/conll18/paper").mkdir(parents=True)
    shutil.copy(TINY / "scores/paper/es_sample.json", folder)
    with pytest.raises(ElmolexError, match="other settings.*`experiment`, which is now conll18"):
        check()
    check(experiment="conll18")


def test_a_seed_that_fails_does_not_keep_those_of_an_earlier_state(tmp_path):
    plan = recorded(tmp_path, config={"seeds": [1, 2, 3]})
    with chdir(tmp_path):
        first, second, _ = plan.scores
        stored = json.loads(first.read_text())
        write(first, json.dumps(stored | {"modules": dict.fromkeys(stored["modules"], "x")}))
        failure = plan.jobs.by_output[second].record | {"failure": "out of memory"}
        plan.recorder.model_copy(update={"outdated": True}).record([first], {second: failure})
    assert listed(tmp_path) == ["theirs/es_sample.json", "theirs@seed2/es_sample.json"]
