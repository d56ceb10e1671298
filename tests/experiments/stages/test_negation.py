"""Our side of the hand-over to Sherlock, which is stood in for."""

import json
from contextlib import chdir

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.negation_corpus import project, read_negation, scorer_files
from elmolex.evaluation.score_file import ScoreFile, read_score
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.rawtext import find_spans
from elmolex.reports.downstream import negation_table
from tests.experiments.stages.test_honesty import execute
from tests.support import SPANISH, conllu, quick_config, sentences_of, write

ROWS = """
    `` _ _ _ _ _ _
    I _ I _ _ _ _
    ca _ ca _ _ _ _
    n't n't _ _ _ _ _
    row _ row row _ _ _
    ill-made _ ill-made _ _ _ _
    , _ _ _ _ _ _
    unsafe _ unsafe _ un safe safe
    boats _ boats _ _ boats _
    . _ _ _ _ _ _
    '' _ _ _ _ _ _
"""
TEXT = '"I can\'t row ill-made, unsafe boats."'
STAND_IN = """
import json, os, sys
given = dict(argument[2:].split("=", 1) for argument in sys.argv[1:])
assert (given["pos"], given["lemma"]) == ("xpos", "lemma") and os.access(given["wapiti"], os.X_OK)
nodes = [node for line in open(given["testing"]) for node in json.loads(line)["nodes"]]
cues = sum("cue" in one for node in nodes for one in node.get("negation", ()))
open(given["output"], "w").write(str(cues))
os.mkdir("sherlock"), open("sherlock/log", "w").write("Done!")
"""
SCORER = """
use strict; my @lists; open(F, $ARGV[3]); my $cues = <F>;
if (!(defined(@{$lists[0]}))) {
  print "$_: $cues | $cues | 1 | 0 | 1 | 100.00 | 50.00 | 66.67\\n" for
    ("Scopes(cue match)", "Scope tokens(no cue match)", "Negated(no cue match)", "Full negation");
}
"""


def corpus_file(path):
    rows = (line.split() for line in ROWS.strip().split("\n"))
    lines = [
        "\t".join(["one", "0", str(i), form, "_", "_", "*", *rest])
        for i, (form, *rest) in enumerate(rows)
    ]
    return write(path, "\r\n".join([*lines, "", "two\t0\t0\tYes\t_\t_\t*\t***"]))


def placed(corpus, parsed):
    sentences, position = sentences_of(conllu(parsed)), 0
    for sentence in sentences:
        sentence.spans = find_spans(corpus.text, (t.row.form for t in sentence.tokens()), position)
        position = sentence.spans[-1][1]
    return sentences


def marks_on(corpus, parsed):
    graphs, lost = project(corpus, placed(corpus, parsed))
    return {n["form"]: n["negation"] for g in graphs for n in g["nodes"] if "negation" in n}, lost


def test_the_annotation_goes_onto_the_systems_own_words(tmp_path):
    corpus = read_negation([corpus_file(tmp_path / "a.txt")])
    assert corpus.text == f"{TEXT}\n\nYes\n"
    parsed = "1 \"\n2 I\n3-4 can't\n3 ca\n4 n't\n5 row\n6 ill\n7 -\n8 made,\n\n1 unsafe\n2 boats.\""
    assert marks_on(corpus, parsed) == (
        {
            **{form: [{"id": 0, "scope": form}] for form in ("I", "ca", "ill", "-")},
            "n't": [{"id": 0, "cue": "n't"}],
            "row": [{"id": 0, "scope": "row", "event": "row"}],
            "made,": [{"id": 0, "scope": "made"}],
            "unsafe": [{"id": 1, "cue": "un", "scope": "safe", "event": "safe"}],
            'boats."': [{"id": 1, "scope": "boats"}],
        },
        2,
    )


def test_upos_stands_in_for_xpos(tmp_path):
    corpus = read_negation([corpus_file(tmp_path / "a.txt")])
    corpus.sentences[1].words[0].upos = "INTJ"
    assert project(corpus, corpus.sentences).graphs[1]["nodes"][0]["properties"]["xpos"] == "INTJ"


def test_scope_words_beyond_a_wrong_break_are_gold_that_sherlock_has_missed(tmp_path):
    corpus = read_negation([corpus_file(tmp_path / "a.txt")])
    parts = ('" I', "ca n't row ill-made ,", 'unsafe boats . "', "Yes")
    parsed = "\n\n".join("\n".join(f"{i} {w}" for i, w in enumerate(p.split(), 1)) for p in parts)
    answers = ["***,***", "_ ca _,n't _ _,_ row _,_ _ _,_ _ _", "un safe _" + ",_ _ _" * 3, "***"]
    found = "".join(
        "".join("_\t" * 7 + row.replace(" ", "\t") + "\n" for row in rows.split(",")) + "\n"
        for rows in answers
    )

    def scopes(text):
        tables = (
            [row.split("\t") for row in one.split("\n")] for one in text.strip().split("\n\n")
        )
        return [
            (len(rows), [" ".join(w for w in words if w != "_") for words in columns[8::3]])
            for rows in tables
            if (columns := list(zip(*rows, strict=True)))
        ]

    gold, system = map(scopes, scorer_files(corpus, placed(corpus, parsed), found))
    assert gold == [(11, ["I ca row ill-made unsafe boats", "safe boats"]), (1, [])]
    assert system == [(11, ["ca row", "safe"]), (1, [])]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a\t0\t0\tno\t_\t_\t*\tno", "line 1: not a row"),
        ("a\t0\t0\tno\t_\t_\t*\tun\t_\t_", "no part of"),
    ],
)
def test_a_bad_corpus_is_refused_by_line(tmp_path, row, cause):
    with pytest.raises(ElmolexError, match=cause):
        read_negation([write(tmp_path / "a.txt", row)])


@pytest.fixture
def outside(tmp_path):
    for folder in ("corpus", "sherlock/patterns", "sherlock/evaluation"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("x-training.txt", "x-test-a-GOLD.txt"):
        corpus_file(tmp_path / "corpus" / name)
    files = {"sherlock.py": STAND_IN, "evaluation/eval.cd-sco.pl": SCORER}
    for name, text in (
        files | {"patterns/scope.pattern": "", "patterns/event.pattern": ""}
    ).items():
        write(tmp_path / "sherlock" / name, text)
    write(tmp_path / "wapiti", "").chmod(0o755)
    return {name: tmp_path / name for name in ("corpus", "sherlock", "wapiti")}


def plan_for(negation=None, **tasks):
    data, settings = {"es_sample": {"language": "en"}}, {"udpipe": {"supplied_tokenization": True}}
    tasks["negation"] = negation
    config = quick_config(
        treebanks=[*data], systems=["udpipe"], data=data, settings=settings, **tasks
    )
    return Plan(config)


def test_the_scores_reach_the_score_file_and_the_table(tmp_path, outside):
    with chdir(tmp_path):
        execute(plan := plan_for(outside), plan.scores)
        stored, score = json.loads(plan.scores[0].read_text()), read_score(plan.scores[0])
    assert (stored["negation"]["full"], stored["negation"]["cues"]) == (66.67, 2)
    # Wilson's interval for one of two is 9.45% to 90.55%.
    assert score.negation.full_interval == pytest.approx((17.27, 95.04), abs=0.01)
    table = negation_table(Experiment("epe", [score])).to_tsv()
    assert "66.67\t17.27" in table and "58.83" in table and "\t0\tmissed\n" in table
    del stored["negation"]["whole_gold"]
    older = negation_table(Experiment("epe", [ScoreFile(**stored)]))
    assert "\t0\tleft out\n" in older.to_tsv() and "an earlier measure" in older.caption


def test_a_borrowed_model_is_not_scored_as_one_of_its_own(outside):
    data = {"es_sample": {"language": "en"}, "en_parallel": {"test": SPANISH["test"]}}
    plan = Plan(quick_config(treebanks=[*data], systems=["fast"], data=data, negation=outside))
    scored = [
        job.model.name for job in plan.jobs.by_output.values() if job.rule == "score_downstream"
    ]
    assert len(plan.scores) == 2 and scored == ["es_sample"]


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("sherlock.py", "raise SystemExit('no model')"),
        ("evaluation/eval.cd-sco.pl", "print STDERR 'no model'; exit 1"),
    ],
)
def test_an_outside_programs_failure_is_reported(tmp_path, outside, program, code):
    write(outside["sherlock"] / program, code)
    with chdir(tmp_path), pytest.raises(ElmolexError, match="status 1:\n    no model$"):
        execute(plan := plan_for(outside), plan.scores)


@pytest.mark.parametrize("key", ["corpus", "sherlock", "wapiti"])
@pytest.mark.parametrize("value", [None, "nowhere"])
def test_what_is_missing_is_explained(outside, key, value):
    with pytest.raises(ElmolexError, match=f"negation.{key}: .*; it names"):
        plan_for(outside | {key: value})
