"""No test sentence reaches training unnoticed, and no score replaces one from other data."""

import json
import shutil
from contextlib import chdir

import pytest

from elmolex.corpus.conllu import read_conllu, write_conllu
from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import read_score
from elmolex.planning.plan import Plan
from tests.conftest import SYSTEMS
from tests.release.test_stored import TINY
from tests.stages.test_external import FROM_TEXT, FROM_WORDS, with_external
from tests.support import PORTUGUESE, SPANISH, quick_config, run_in_process, write


def execute(plan, outputs):
    wanted = plan.jobs.leading_to(*outputs)
    for output, stage in plan.jobs.by_output.items():
        if output in wanted and not output.exists():
            stage.execute(output, 1)


@pytest.mark.parametrize("system", SYSTEMS)
def test_canary_another_test_file_leaves_the_weights_as_they_are(run, encoder, tmp_path, system):
    tiny = {"best": {"transformer": {"model": str(encoder)}}}
    data = {"es_sample": {"test": PORTUGUESE}}
    with chdir(tmp_path):
        plan = Plan(
            quick_config(treebanks=["es_sample"], systems=[system], data=data, settings=tiny)
        )
        execute(plan, plan.models[system])
    before, after = (
        json.loads((folder / f"models/{system}/es_sample/model.json").read_text())["files"]
        for folder in (run, tmp_path / plan.run)
    )
    assert before == after != {}


def test_no_model_on_any_route_waits_for_a_job_that_reads_a_test_file():
    settings = {"theirs": {"external": FROM_TEXT}}
    plan = Plan(quick_config(systems=[*SYSTEMS, "theirs"], settings=settings))
    models = [model for models in plan.models.values() for model in models]
    read = {path for job in plan.jobs.leading_to(*models) for path in plan.jobs.outside_files(job)}
    assert len(models) == 15 and SPANISH["train"] in read
    assert not [path for path in read if "test" in path.name]


def overlap(folder, **changes):
    with chdir(folder):
        plan = Plan(quick_config(**changes))
        execute(plan, plan.overlaps[:1])
        return plan.overlaps[0].read_text().splitlines()[1:]


def test_a_test_sentence_in_a_mixed_treebank_is_found_however_it_is_tokenized(tmp_path, caplog):
    *_, leaked = test = list(read_conllu(SPANISH["test"]))
    leaked.comments, leaked.rows[0].form = [], leaked.rows[0].form.upper()
    for row in leaked.rows:
        row.misc = "_"
    (mix := tmp_path / "mix").mkdir()
    write_conllu(mix / "zz_other-ud-dev.conllu", [*read_conllu(PORTUGUESE), leaked])
    config = {"systems": ["best"], "treebanks": ["xx"], "data": {"xx": {"test": SPANISH["test"]}}}
    assert overlap(tmp_path, **config, mix_dir=mix) == [f"{len(test)}\tzz_other"]
    assert f"1 of the {len(test)} scored sentences of xx" in caplog.text


def test_a_test_sentence_in_raw_text_is_found_and_a_clean_run_is_silent(tmp_path, caplog):
    config = {"systems": ["paper"], "treebanks": ["es_sample"]}
    assert overlap(tmp_path, **config) == [] and "scored sentences" not in caplog.text
    second = list(read_conllu(SPANISH["test"]))[1].comment("text").replace(" ", "\n", 2)
    text = write(tmp_path / "more.txt", f"Antes. {second} Después.")
    config |= {"experiment": "other", "data": {"es_sample": {"raw_text": text}}}
    assert overlap(tmp_path, **config) == ["2\tmore.txt"]


def recorded(folder, external=FROM_TEXT, system="theirs", **files):
    data = {"es_sample": dict(SPANISH) | files}
    settings = {system: {"external": external}}
    shutil.rmtree(folder / "results/runs", ignore_errors=True)
    plan = run_in_process(
        folder, **with_external({}, data=data, systems=[system], settings=settings)
    )
    with chdir(folder):
        plan.jobs.by_output[plan.record].execute(plan.record, 1)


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


def test_a_score_says_its_precision_and_its_pretraining(run):
    for system in SYSTEMS:
        score = read_score(run / f"scores/{system}/es_sample.json")
        assert score.is_pretrained == ("transformer" in score.precision) == (system == "best")
        assert score.precision[:4] in ("fp32", "bf16") and score.release is None
