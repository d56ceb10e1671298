"""The segmenter without its network: scorers that are right, or as wrong as they can be."""

import random
from itertools import accumulate, chain
from unicodedata import normalize

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from elmolex.formats.conllu import read_conllu
from elmolex.segmentation.edits import KEEP, apply_edits, find_edits
from elmolex.segmentation.gold import gold_paragraphs
from elmolex.segmentation.learnable import warn_of_unlearnable
from elmolex.segmentation.learned import LearnedSegmenter, Scores
from elmolex.segmentation.splitting import LetterScores, choose_edits, listed_edits, segments
from elmolex.segmentation.training_text import TrainingText
from elmolex.segmentation.udpipe import Segment
from elmolex.segmentation.units import Unit, cut
from tests.support import SPANISH, conllu, sentences_of

TRAIN = list(read_conllu(SPANISH["train"]))
KNOWLEDGE = TrainingText(TRAIN).knowledge
EDITS = [KEEP, KEEP + " ", KEEP + "\n", KEEP + "e ", "\b", ""]
CLUSTERS = ["🇳🇴", "👩‍🚒", "👋🏿", "e\u0301", "1\ufe0f\u20e3", "กำ", "\u1112\u1161\u11ab"]
MARKS = [*'"‘’«»_*`@#?[]-•²', "[1]", ". A", "1) "]
PIECES = st.sampled_from(
    [*MARKS, *" .,'1aÉß中\u00ad\u200b\n", "del ", "DEL MAR ", "a@b.org", *CLUSTERS]
)
TEXT = st.lists(PIECES | st.characters(min_codepoint=33, codec="utf-8"), min_size=1).map("".join)


def always(token, sentence=-9):
    return lambda windows: [
        Scores(np.tile([token, sentence, -9], (len(w), 1)), {}) for w in windows
    ]


def at_random(windows):
    generator = np.random.default_rng(0)

    def letters(unit):
        return LetterScores(20, generator.uniform(-6, 0, (len(unit.form), len(EDITS))), EDITS)

    return [
        Scores(generator.normal(size=(len(units), 3)), dict(enumerate(map(letters, units))))
        for units in windows
    ]


def tokens(text, scorer, knowledge=KNOWLEDGE):
    return [one.form for one in chain(*LearnedSegmenter(knowledge, scorer)([text])[0])]


@given(TEXT)
def test_no_scores_lose_a_character_or_cut_a_cluster(text):
    found = tokens(text, at_random)
    chunks = text.replace("\ufeff", " ").split()
    assert "".join(found).replace(" ", "") == "".join(chunks)
    clusters = (cluster for chunk in chunks for cluster in regex.findall(r"\X", chunk))
    ends = accumulate(len(token.replace(" ", "")) for token in found)
    assert set(ends) <= set(accumulate(map(len, clusters))) and all(found)


@given(st.text("abé", min_size=1), st.lists(st.text("abeé", min_size=1), min_size=2, max_size=4))
def test_edits_turn_a_token_into_its_words(token, words):
    assert apply_edits(token, find_edits(token, tuple(words))).split() == words


def test_gold_decisions_give_the_gold_tokens_and_words():
    rows = "1-2 Can't\n1 Ca\n2 n't\n3 won _ _ _ _ _ _ _ SpaceAfter=No\n4 t\n5 sinh~viên"
    gold = TRAIN + sentences_of(conllu(rows).replace("~", " "))
    for sentence, units in zip(
        gold, chain(*gold_paragraphs(gold, KNOWLEDGE.spelling)), strict=True
    ):
        ends = [place + 1 for place, unit in enumerate(units) if unit.boundary != "none"]
        found = [s for a, b in zip([0, *ends], ends, strict=False) for s in segments(units[a:b])]
        words = [word.lower() for one in found for word in one.parts or [one.form]]
        assert words == KNOWLEDGE.spelling.view([w.form.lower() for w in sentence.words], list)
        assert len(found) == len(list(sentence.tokens()))


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("ku=an", "ku an"),
        ("dar-me-la", "dar me la"),
        ("wo՞r", "wor ՞"),
        ("1980's", "1980 's"),
        ("var~mı", "var mı"),
        ("y'all", "you all"),
    ],
)
def test_a_multiword_token_can_be_learnt(token, words, caplog):
    rows = [f"{number} {word}" for number, word in enumerate(words.split(), 1)]
    given = conllu("\n".join([f"1-{len(rows)} {token}", *rows])).replace("~", " ")
    others = conllu("1 l' _ _ _ _ _ _ _ SpaceAfter=No\n2 an\n3 7") * 60
    sentences = sentences_of(given + others)
    warn_of_unlearnable(sentences, TrainingText(sentences).knowledge)
    assert not caplog.text


def test_a_lexicon_splits_new_forms_if_the_treebank_splits_as_it_does():
    def parts(multiwords):
        listed = listed_edits({"dánoslo": "da nos lo", **multiwords}, KNOWLEDGE.evidence)
        return LearnedSegmenter(KNOWLEDGE, always(9), None, listed)(["Dánoslo"])[0][0][0].parts

    assert parts({}) == parts({"del": "de el"}) == ("Da", "nos", "lo")
    assert parts({"casa": "cas a"}) == ()


def test_one_that_cannot_be_learnt_is_named(caplog):
    sentences = sentences_of(conllu("1-2 a~b\n1 c\n2 d").replace("~", " ") * 2)
    warn_of_unlearnable(sentences, TrainingText(sentences).knowledge)
    assert "2 multiword token(s)" in caplog.text and "'a b' (c + d)" in caplog.text


@pytest.mark.parametrize(
    "whole",
    [
        "https://maps.example.net/x_(y)/z?q=a,b&n=2#end",
        "www.example.ie/ár",
        "ana.o'neill+news@mail.example.co.uk",
        "tienda24.es",
        "EXAMPLE.COM",
        "12.345,60",
    ],
)
def test_an_address_or_a_number_is_one_token(whole):
    assert tokens(f"({whole}), y {whole}.", always(9)) == ["(", whole, ")", ",", "y", whole, "."]
    assert any(whole in token for token in tokens(f"en {whole} hay", at_random))


def test_an_abbreviation_is_not_a_domain():
    assert cut("p.ex. fin.Luego")[0] == ["p", ".", "ex", ".", "fin", ".", "Luego"]


def test_marks_that_training_never_joined_come_off():
    assert tokens("mar🌊🌊 †sol", always(-9)) == ["mar", "🌊", "🌊", "†", "sol"]
    tagged = TrainingText(sentences_of(conllu("1 †luna\n2 sale"))).knowledge
    assert tokens("mar †sol", always(-9), tagged) == ["mar", "†sol"]


def test_a_full_stop_ends_a_sentence_where_the_treebank_has_none():
    spoken = TrainingText(sentences_of(conllu("1 pues\n2 nada"))).knowledge
    (found,) = LearnedSegmenter(spoken, always(9))(["Ven ya. Son 3.5 km. más"])
    assert list(map(len, found)) == [3, 5]


def test_icu_finds_the_words_of_a_script_that_training_lacked():
    assert tokens("ฉันกินข้าวcasa", always(-9)) == ["ฉัน", "กิน", "ข้าว", "casa"]


def test_an_edit_may_not_invent_a_word():
    def chosen(form):
        wanted = [KEEP] * (len(form) - 2) + [KEEP + "e ", KEEP]
        chances = np.where(np.array(wanted)[:, None] == np.array(EDITS), 0.0, -8.0)
        scores = LetterScores(5, chances, EDITS)
        return choose_edits(Unit("_", form, text=form), scores, *KNOWLEDGE[1:], False)

    assert apply_edits("dy", chosen("dy")) == "de y" and chosen("zuty") == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("DÁME", ("DA", "ME")),
        (normalize("NFD", "Dáme"), ("Da", "me")),
        ("dá\u00adme\u200b", ("da\u00ad", "me\u200b")),
    ],
)
def test_words_keep_what_the_user_wrote(text, words):
    unit = Unit("_", "dáme", text=text, edits=find_edits("dáme", ("da", "me")))
    assert list(segments([unit])) == [Segment(text, words)]


def test_the_transformer_reads_only_around_a_doubt():
    read = []

    def skim(windows):
        rows = ([[9, 0 if u.form == "duda" else -9, -9] for u in units] for units in windows)
        return [Scores(np.array(odds), {}) for odds in rows]

    def transformer(windows):
        read.extend(windows)
        return always(9, 9)(windows)

    texts = ["casa " * 200, "casa " * 100 + "duda " + "casa " * 99, "duda"]
    found = LearnedSegmenter(KNOWLEDGE, skim, transformer)(texts)
    assert [list(map(len, text)) for text in found] == [[200], [101, 99], [1]]
    assert len(read) == 1 and len(read[0]) < 40


def test_a_units_cues_in_training_do_not_come_from_itself():
    units = list(chain(*TrainingText(TRAIN).windows(random.Random(0))))
    once = [
        u for u in units if u.text and KNOWLEDGE.evidence.forms[u.text] == 1 and u.text.islower()
    ]
    once = [unit for unit in once if sum(KNOWLEDGE.evidence.known[unit.text].values()) == 1]
    assert once and not any("seen=" in unit.cues for unit in once)


@pytest.mark.parametrize(("words", "sentences"), [(150, 1), (320, 20)])
def test_only_in_an_unknown_language_is_a_run_on_split_at_its_likeliest_places(words, sentences):
    text = " ".join("fin" if number % 16 == 0 else "va" for number in range(1, words + 1))

    def doubtful(windows):
        odds = ([[9, -3 if u.form == "fin" else -8, -9] for u in units] for units in windows)
        return [Scores(np.array(one, float), {}) for one in odds]

    foreign = TrainingText(TRAIN, for_other_languages=True).knowledge
    (found,) = LearnedSegmenter(foreign, doubtful)([text])
    assert [len(sentence) for sentence in found] == [words // sentences] * sentences
    assert len(LearnedSegmenter(KNOWLEDGE, doubtful)([text])[0]) == 1
