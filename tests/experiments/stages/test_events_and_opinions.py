"""Our side of the hand-over to TEES, which is stood in for, and the model of opinions."""

import json
import random
import socket
import sys
import tempfile
from contextlib import chdir

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.extraction import Extraction
from elmolex.evaluation.opinion_corpus import Opinion, read_opinions
from elmolex.evaluation.score_file import read_score
from elmolex.experiments.stages.event_extraction import SCORER_FILES, SVM_FILES
from elmolex.experiments.stages.opinions import find_roles
from elmolex.formats.sentence import Row
from elmolex.locations import PROJECT
from elmolex.reports.downstream import downstream_gains_table, downstream_table
from tests.experiments.stages.test_honesty import execute
from tests.experiments.stages.test_negation import plan_for
from tests.support import write

TEES = {
    "Utils/Download.py": "",
    "Utils/Settings.py": "",
    "Utils/Connection/UnixConnection.py": """
class UnixConnection:
    def _writeJobFile(self, folder, name): return name
    def _getScript(self): return "sleep 0.1; echo learnt"
    def makeJobScript(self, commands, folder, name): return commands
""",
    "Detectors/EventDetector.py": "class EventDetector: checkStep = None",
    "Detectors/Preprocessor.py": """
import json, pathlib
class Preprocessor(list):
    def process(self, folder, output):
        assert any(pathlib.Path(folder).glob("*.a2")) == (folder != "test")
        for path in pathlib.Path(folder).glob("*.txt"):
            text = path.read_bytes().decode()
            graphs = map(json.loads, path.with_suffix(".epe").open())
            nodes = [node for graph in graphs for node in graph["nodes"]]
            assert "".join(text[n["start"] : n["end"]] for n in nodes) == "".join(text.split())
            assert all(n["properties"]["xpos"] for n in nodes)
""",
    "train.py": """
from Utils.Connection.UnixConnection import UnixConnection
def train(*arguments, **options):
    UnixConnection().submit(jobDir=".", jobName="learn", stdout="learn.stdout")
    assert open("tees.log").read() == "learnt\\n"
""",
    "classify.py": """
import tarfile
def classify(corpus, model, output, **options):
    with tarfile.open(output + "-events.tar.gz", "w:gz") as archive:
        for name in ("3.a2", "4.a2"):
            archive.addfile(tarfile.TarInfo(name))
""",
}
SCORER = r'print "==[ALL-TOTAL]==  4 (  1)  2 (  1)  25.00  50.00  33.33\n"'
SENTENCE = {
    "text": "We loved the  old pool .",
    "opinions": [
        {
            "Source": [["We"], ["0:2"]],
            "Target": [["the", "pool"], ["9:12", "18:22"]],
            "Polar_expression": [["love"], ["3:7"]],
        }
    ],
}


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = {f"tees/{name}": code for name, code in TEES.items()}
    files |= {f"svm/{name}": "" for name in SVM_FILES}
    files |= {f"scorer/{name}": SCORER for name in SCORER_FILES}
    for name in ("training/1", "devel/3", "devel/4"):
        files |= {f"corpus/{name}.{suffix}": "" for suffix in ("a1", "a2")}
        files[f"corpus/{name}.txt"] = f"Protein {name[-1]} binds.\r\nIt isn't rare. \r\n"
    files |= {f"reviews/{name}.json": json.dumps([SENTENCE]) for name in ("train", "test")}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write(tmp_path / name, text)
    events = {key: tmp_path / key for key in ("corpus", "tees", "svm", "scorer")}
    opinions = {"corpus": tmp_path / "reviews"}
    return {"events": events | {"python2": sys.executable}, "opinions": opinions}


def test_the_scores_reach_the_score_file_and_the_table(tmp_path, tasks):
    with chdir(tmp_path):
        execute(plan := plan_for(**tasks), plan.scores)
        stored, score = json.loads(plan.scores[0].read_text()), read_score(plan.scores[0])
    expected = {"precision": 50, "recall": 25, "f1": 33.33, "interval": [33.33] * 2, "gold": 8}
    assert stored["events"] == expected | {"counts": ["4 4", "1 1", "2 2", "1 1"]}
    # The span nearest to `the … pool` has all of it, and a third word.
    assert (stored["opinions"]["holders"], stored["opinions"]["targets"]) == (100, 80)
    table = downstream_table(Experiment("epe", [score]))
    assert "33.33\t\t100.00\t100.00\t80.00" in table.to_tsv() and "48.87" in table.to_tsv()
    better = {"system": "better", "metrics": score.metrics | {"LAS": 100}}
    better["events"] = Extraction.of([[4, 3, 4, 3]] * 2)
    gains = downstream_gains_table(Experiment("epe", [score.model_copy(update=better), score]))
    [events] = (list(map(str, row)) for row in gains.rows if "events" in row)
    assert (events[0], events[5], events[-1]) == ("better", "+41.67", "gain")
    assert sum("no syntax" in row for row in gains.rows) == 4


@pytest.fixture
def stage(tasks):
    stage = next(s for s in plan_for(**tasks).jobs.by_output.values() if hasattr(s, "tees"))
    return stage.model_copy(update={"model": PROJECT / "elmolex/models/en"})


def test_a_late_failure_keeps_the_work_of_tees(tmp_path, stage):
    stage.execute(tmp_path / "out", 1)
    assert [*tmp_path.glob("*/tees.log")] == [tmp_path / "out/tees.log"]
    write(stage.scorer[-1], "exit 1")
    with pytest.raises(ElmolexError, match="are kept in") as failure:
        stage.execute(tmp_path / "out", 1)
    [found] = tmp_path.glob("*/found-events.tar.gz")
    assert str(failure.value).endswith(found.parent.name)


def test_a_faulty_scorer_shows_before_tees_runs(tmp_path, stage):
    write(stage.scorer[0], "exit 1")
    write(stage.tees, "raise SystemExit(1)")
    with pytest.raises(ElmolexError, match="the event scorer ended"):
        stage.execute(tmp_path / "out", 1)


@pytest.mark.parametrize("fetch", ["Download.download", "urllib.request.urlopen"])
def test_tees_reaches_no_server(tmp_path, stage, fetch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        imports = "import urllib.request; from Utils import Download"
        write(stage.tees, f"{imports}; {fetch}('{address}', timeout=1)")
        with pytest.raises(ElmolexError, match="status 1:\n    TEES may not use the network"):
            stage.execute(tmp_path / "out", 1)


@pytest.mark.parametrize("value", [None, "nowhere"])
def test_what_is_missing_is_explained(tasks, value):
    for task, keys in tasks.items():
        for key in keys:
            with pytest.raises(ElmolexError, match=f"{task}.{key}: .*; it names"):
                plan_for(**{task: keys | {key: value}})


def test_an_abstract_without_its_events_is_refused(tasks):
    (tasks["events"]["corpus"] / "devel/4.a2").unlink()
    with pytest.raises(ElmolexError, match="there is no .*4.a2"):
        plan_for(**tasks)


def test_the_interval_is_over_abstracts():
    # F1 is then binomial: 50 ± 1.96 × 5.
    found = Extraction.of([[3, 3, 3, 3], [3, 0, 3, 0]] * 50)
    assert found.f1 == 50 and found.interval == pytest.approx((40, 60), abs=1)


def test_a_gain_is_paired_by_abstract():
    counts = [[3, 3, 3, 3], [3, 0, 3, 0]] * 50
    worse, better = Extraction.of(counts), Extraction.of([[3, 3, 3, 3]] * 20 + counts[20:])
    # The gain is binomial too, 10 ± 1.96 × 3, though the two intervals overlap.
    assert better.interval[0] < worse.interval[1]
    assert better.gain_over(worse) == pytest.approx((4.5, 16, 0), abs=0.6)
    assert worse.gain_over(worse) == (0, 0, 1)
    assert better.gain_over(Extraction.of([[2, 1, 2, 1]] * 100)) is None


def test_opinions_are_read_by_their_offsets(tmp_path, caplog):
    shifted = SENTENCE | {"text": f" {SENTENCE['text']}"}
    [(words, opinions)] = read_opinions(write(tmp_path / "a", json.dumps([SENTENCE, shifted])))
    assert (len(words), opinions) == (6, [({1}, {0}, {2, 4})])
    assert "sentence 2: left out 1 opinion" in caplog.text
    for content, cause in ([shifted], "no sound opinion"), ([{"text": ""}], "0.opinions: Field"):
        with pytest.raises(ElmolexError, match=cause):
            read_opinions(write(tmp_path / "a", json.dumps(content)))


def test_only_the_tree_tells_where_a_target_is():
    corpus, generator = [], random.Random(1)
    for _ in range(80):
        holder, target = generator.sample(range(1, 6), 2)
        relations = {holder: "nsubj", target: "obj"}
        words = [Row("1", "x", head="0", deprel="root")]
        words += [
            Row(str(i + 1), "x", head="1", deprel=relations.get(i, "dep")) for i in range(1, 6)
        ]
        corpus.append((words, [Opinion({0}, {holder}, {target})]))
    full, baseline = (find_roles(corpus[:40], corpus[40:], syntax) for syntax in (True, False))
    assert all(full[role].f1 == 100 and baseline[role].f1 < 50 for role in ("holders", "targets"))


def test_an_expression_may_have_several_targets():
    arcs = [("good", "2", "amod"), ("food", "0", "root"), ("and", "4", "cc"), ("wine", "2", "conj")]
    words = [Row(str(i), w, head=head, deprel=to) for i, (w, head, to) in enumerate(arcs, 1)]
    corpus = [(words, [Opinion({0}, set(), {1}), Opinion({0}, set(), {3})])] * 10
    full, baseline = (find_roles(corpus, corpus, syntax)["targets"] for syntax in (True, False))
    assert (full.f1, baseline.precision, baseline.recall) == (100, 100, 50)
