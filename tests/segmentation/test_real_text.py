"""Quotations, layout, names and stops, with the shipped model or with a scorer that is wrong."""

import runpy
import textwrap
from pathlib import Path

import numpy as np
import pytest

import elmolex
from elmolex.formats.rawtext import rebuild_text
from elmolex.segmentation.layout import blocks
from elmolex.segmentation.learned import Knowledge, LearnedSegmenter, Scores
from elmolex.segmentation.training_text import TrainingText
from tests.support import conllu, sentences_of

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/messy_text.py"))
ENGLISH = Knowledge.load(Path(elmolex.__file__).with_name("models") / "en/segmenter")
CASES = [
    case
    for kind, cases in BENCHMARK["CASES"]["en"].items()
    for case in cases
    if kind not in ("lemmas", "emoji")
]
PROSE = (
    "In March the Harbour Board wrote to Captain Ames of the Northern Star, who had sailed from "
    "Leith in 1884. He did not answer - not at first - and so Miss Orr and I went to see him at "
    "No. 12. It was, as J. Orr said later, the longest walk in all of Scotland."
)


@pytest.fixture(scope="module")
def en():
    return elmolex.load("en")


def shown(text, token, sentence, knowledge=ENGLISH):
    """With a network that says the same of every unit, or ends a sentence at every stop."""

    def score(windows):
        rows = ([[token, 9 if u.form in sentence else -9, -9] for u in w] for w in windows)
        return [Scores(np.array(odds, float).reshape(-1, 3), {}) for odds in rows]

    (found,) = LearnedSegmenter(knowledge, score)([text])
    return " ¶ ".join(" ".join(segment.form for segment in one) for one in found)


@pytest.mark.parametrize("case", CASES)
def test_the_benchmarks_cases(en, case):
    sentences = BENCHMARK["parsed"](en, BENCHMARK["text_of"](case))
    assert not list(BENCHMARK["faults"](case, sentences))


def test_markers_and_handles_do_not_mislead_the_parser(en):
    heading, item = en.parse("# Getting started\n• I wrote to @amy_b")
    assert heading[0]["deprel"] == item[0]["deprel"] == "punct"
    assert (item[-1]["lemma"], item[-1]["upos"]) == ("@amy_b", "PROPN")


def test_the_benchmark_sees_each_kind_of_fault(en):
    sentences = BENCHMARK["parsed"](en, "Dogs don't bark.")
    case = "{Dogs|cat} {don't=don 't}¶ {bark.}"
    assert len(list(BENCHMARK["faults"](case, sentences))) == 4


def test_a_text_is_segmented_alike_in_any_batch(en):
    texts = list(map(BENCHMARK["text_of"], CASES))
    alone = [en._pipeline.segment([text])[0] for text in texts]
    assert en._pipeline.segment(texts[::-1])[::-1] == alone


@pytest.mark.parametrize("width", range(30, 100, 3))
def test_wrapped_prose_has_no_break_within_a_sentence(width):
    found = blocks(textwrap.fill(PROSE, width), ENGLISH.evidence)
    assert all(block.endswith(("1884.", "12.", "No.", "Scotland.")) for block in found)


def test_scored_text_has_no_line_end_within_a_paragraph():
    gold = sentences_of(conllu("1 Results _ _ _ _ _ _ _ SpacesAfter=\\n") + conllu("1 Fine"))
    assert blocks(rebuild_text(gold), ENGLISH.evidence) == ["Results Fine"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("„Geh!“ rief er. »Nein.« Gut.", "„ Geh ! “ rief er . ¶ » Nein . « ¶ Gut ."),
        ("« Où ? » dit-il. « Ici. »", "« Où ? » dit - il . ¶ « Ici . »"),
        ("«Где?» — спросил он.", "« Где ? » — спросил он ."),
        ("Fell.[1][2] Rose.¹² Sank.", "Fell . [ 1 ] [ 2 ] ¶ Rose . ¹² ¶ Sank ."),
        ("2. Stir. Run `a. b` now.", "2 . Stir . ¶ Run ` a. b ` now ."),
        ("1) Sit 2) Eat", "1 ) Sit ¶ 2 ) Eat"),
        ("1. Go to step 2. Then stop.", "1 . Go to step 2 . ¶ Then stop ."),
    ],
)
def test_marks_go_with_their_sentence_where_every_stop_seems_to_end_one(text, expected):
    assert shown(text, 9, ".!?") == expected


def test_marks_come_off_where_the_network_would_join_them():
    assert shown("‘The boys’ den,’ **it** said", -9, "") == "‘ The boys’ den, ’ ** it ** said"


def test_a_name_is_split_only_where_the_treebank_clearly_does_so():
    rows = "1 Rp _ _ _ _ _ _ _ SpaceAfter=No\n2 500\n3 # _ _ _ _ _ _ _ SpaceAfter=No\n4 naik"
    knowledge = TrainingText(sentences_of(conllu(rows) * 25)).knowledge
    assert shown("Rp700 B12 @ani #pagi", 9, "", knowledge) == "Rp 700 B12 @ani # pagi"


def test_raw_text_teaches_an_abbreviation_but_no_last_word():
    taught = ENGLISH.taught_by(("Ask Dott. Aubert to come inside. The door is open. " * 4).split())
    assert taught.conventions.abbreviations == {"dott"}
    assert "¶" in shown("Meet Dott. Roux", 9, ".")
    assert shown("Meet Dott. Roux", 9, ".", taught) == "Meet Dott. Roux"
