import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.formats.conllu import read_conllu
from elmolex.segmentation.refining import Refiner, boundaries_at, grouped_spans
from elmolex.segmentation.settings import Refinement
from elmolex.segmentation.udpipe import UDPipe
from tests.support import SPANISH, conllu, sentences_of

BOTH = Refinement(words=True, sentences=True)
PIECES = st.sampled_from([*" .,'1aé\u0301\u200d中文กำ\n", "al ", "ภาษาไทย", "casa " * 90])
TEXT = st.lists(PIECES | st.characters(min_codepoint=33, codec="utf-8"), min_size=1).map("".join)


@pytest.fixture(scope="module")
def udpipe(run):
    return UDPipe(run / "models/udpipe/es_sample/model.udpipe").segment


def gold_text(sentences):
    text = " ".join(sentence.spelled_text() for sentence in sentences)
    return text, grouped_spans(text, [[t.row.form for t in s.tokens()] for s in sentences])


def deciding(decide):
    def classify(windows):
        for unit in (unit for window in windows for unit in window):
            unit.boundary = decide(unit)

    return classify


def at_random(seed):
    generator = random.Random(seed)
    return deciding(lambda _: generator.choice(["none", "token", "token", "token", "sentence"]))


def as_in(sentences):
    boundaries = boundaries_at(gold_text(sentences)[1])
    return deciding(lambda unit: boundaries.get(unit.end, "none"))


def forms(sentences):
    return [[segment.form for segment in sentence] for sentence in sentences]


def refine(text, udpipe, classify, refinement):
    return Refiner(udpipe, classify, refinement)(text, udpipe(text))


@given(text=TEXT, refinement=st.builds(Refinement, words=..., sentences=..., dictionary=...))
def test_no_decision_loses_a_character(udpipe, text, refinement):
    tokens = sum(forms(refine(text, udpipe, at_random(0), refinement)), [])
    assert "".join(tokens).replace(" ", "") == "".join(text.split())
    assert all(token and token == token.strip() for token in tokens)


def test_right_decisions_give_the_gold_tokens_and_keep_multiword_tokens(udpipe):
    gold = list(read_conllu(SPANISH["dev"]))
    found = refine(gold_text(gold)[0], udpipe, as_in(gold), BOTH)
    assert forms(found) == [[token.row.form for token in s.tokens()] for s in gold]
    (contraction,) = {one for sentence in found for one in sentence if one.form == "al"}
    assert contraction.parts == ("a", "el")


def test_a_word_may_hold_a_space(udpipe):
    gold = sentences_of(conllu("1 sinh~viên\n2 học").replace("~", " "))
    assert forms(refine("sinh  viên học", udpipe, as_in(gold), BOTH)) == [["sinh viên", "học"]]


def test_what_is_not_refined_stays_udpipes(udpipe):
    text = gold_text(list(read_conllu(SPANISH["dev"])))[0]
    refined = refine(text, udpipe, at_random(0), Refinement(sentences=True))
    assert sum(refined, []) == sum(udpipe(text), []) and refined != udpipe(text)


def test_icu_breaks_words_where_there_are_no_spaces(udpipe):
    refined = refine("ฉันกินข้าว casa", udpipe, at_random(0), Refinement(dictionary=True))
    assert sum(forms(refined), []) == ["ฉัน", "กิน", "ข้าว", "casa"]
