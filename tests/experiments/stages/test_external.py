import json
import shlex
from pathlib import Path

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.score_file import read_score
from elmolex.evaluation.scoring import Evaluation
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.running.freshness import Freshness
from elmolex.formats.conllu import read_conllu
from tests.support import PORTUGUESE, SPANISH, quick_config, run_in_process, write

CHAIN = f"bash {shlex.quote(str(Path(__file__).parents[2] / 'chain_parser.sh'))}"
FROM_TEXT = {
    "train": CHAIN + " train {train} {model} {seed}",
    "parse": CHAIN + " text {model} {text} {output}",
}
FROM_WORDS = {"parse": CHAIN + " words {words} {output}"}


def with_external(external, **changes):
    own = {"treebanks": ["es_sample"], "data": None, "systems": ["theirs"]}
    return own | {"settings": {"theirs": {"external": external}}} | changes


def test_a_command_is_trained_timed_and_scored_from_raw_text_with_each_seed(tmp_path):
    (folder := tmp_path / "it's a $(folder)").mkdir()
    plan = run_in_process(folder, **with_external(FROM_TEXT, seeds=[1, 2], baseline="theirs"))
    first, second = (read_score(folder / path) for path in plan.scores)
    predicted = folder / plan.run / "predictions/theirs/es_sample/test.conllu"
    assert (
        first.metrics == Evaluation(SPANISH["test"], predicted).f1() and first.metrics["Words"] < 99
    )
    assert (first.external.input, first.external.kind, first.baseline) == (
        "text",
        "command",
        "theirs",
    )
    assert (first.seed, second.seed, first.seeded) == (1, 2, True)
    assert first.words_per_cpu_second > 0 and first.training_cpu_seconds is not None
    assert first.data_checksums.keys() == {path.name for path in SPANISH.values()}


def test_a_command_on_gold_words_sees_no_annotation_and_is_marked(tmp_path):
    plan = run_in_process(tmp_path, **with_external(FROM_WORDS, seeds=[1, 2]))
    (score,) = (read_score(tmp_path / path) for path in plan.scores)
    words = [word for sentence in read_conllu(SPANISH["test"]) for word in sentence.words]
    chained = 100 * sum(int(word.head) == int(word.id) - 1 for word in words) / len(words)
    assert score.from_gold_words and score.metrics is None
    assert score.gold_segmentation_metrics["UAS"] == pytest.approx(chained, abs=0.005)
    assert "gold" in (tmp_path / plan.summary).read_text().splitlines()[1]


@pytest.mark.parametrize("given", ["text", "words"])
def test_ready_predictions_may_be_saved_by_windows(tmp_path, given):
    saved = "\ufeff" + SPANISH["test"].read_text().rstrip().replace("\n", "\r\n")
    write(tmp_path / "es_sample.conllu", saved)
    external = {"predictions": "{treebank}.conllu", "input": given}
    plan = run_in_process(tmp_path, **with_external(external))
    stored = json.loads((tmp_path / plan.scores[0]).read_text())
    assert stored["metrics" if given == "text" else "gold_segmentation_metrics"]["BLEX"] == 100
    assert stored["words_per_cpu_second"] is None


@pytest.mark.parametrize("takes_dev", [True, False])
def test_only_a_command_that_takes_a_dev_set_goes_without_a_tenth(tmp_path, takes_dev):
    train = "cp {train} seen.conllu; " + FROM_TEXT["train"] + (" {dev}" if takes_dev else "")
    changes = with_external(FROM_TEXT | {"train": train}, treebanks=["pt_sample"])
    plan = run_in_process(tmp_path, **changes)
    given, seen = (len(list(read_conllu(p))) for p in (PORTUGUESE, tmp_path / "seen.conllu"))
    assert seen == read_score(tmp_path / plan.scores[0]).train_sentences
    assert 0.85 * given < seen < given if takes_dev else seen == given


def test_a_command_runs_again_when_what_it_depends_on_changes(tmp_path, monkeypatch):
    def digest():
        plan = Plan(quick_config(**with_external(FROM_WORDS | {"depends_on": "lib"})))
        (job,) = (job for job in plan.needed if plan.jobs.by_output[job].rule == "external_parse")
        return Freshness(plan).describe(job).digest

    monkeypatch.chdir(tmp_path)
    with pytest.raises(ElmolexError, match="depends_on: lib: no such file"):
        digest()
    (tmp_path / "lib/__pycache__").mkdir(parents=True)
    write(tmp_path / "lib/rules.py", "A = 1")
    before = digest()
    write(tmp_path / "lib/__pycache__/rules.pyc", "compiled")
    assert digest() == before
    write(tmp_path / "lib/rules.py", "A = 22")
    assert digest() != before


@pytest.mark.parametrize(
    ("external", "message"),
    [
        ({"parse": "echo no GPU >&2; exit 7 # {text} {output}"}, "status 7:\n +no GPU"),
        ({"parse": "false | cat {text} > {output}"}, "status 1"),
        ({"parse": "kill -9 $$ # {text} {output}"}, "killed by signal 9"),
        ({"parse": "true {text} {output}"}, "wrote no file"),
        ({"parse": "cp {text} {output}"}, "output.conllu, line 1: not a CoNLL-U line"),
        ({"parse": "cp {words} {output}"}, r"output.conllu, line \d+: .*HEAD is missing"),
        ({"predictions": str(SPANISH["test"])}, "exactly the gold words.*external.input"),
        ({"predictions": str(SPANISH["dev"])}, "do not hold the same text"),
        ({"predictions": "gone/{treebank}.conllu"}, "gone/es_sample.conllu: cannot be read"),
    ],
)
def test_a_crash_or_an_invalid_output_gets_its_cause_and_no_score(tmp_path, external, message):
    with pytest.raises(ElmolexError, match=message):
        run_in_process(tmp_path, **with_external(external))
    assert not list(tmp_path.glob("results/runs/*/predictions/*/*/*.conllu"))


def test_a_system_that_trains_is_left_out_where_there_is_no_training_file(caplog):
    data = {"xx": {"test": SPANISH["test"]}}
    plan = Plan(quick_config(**with_external(FROM_TEXT, treebanks=["xx", "es_sample"], data=data)))
    assert [target.name for target in plan.targets] == ["es_sample"]
    assert "xx has no training file, so theirs is left out" in caplog.text
