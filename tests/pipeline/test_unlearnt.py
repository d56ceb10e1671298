"""Addresses, emoji, and punctuation that training lacked."""

from random import Random

import pytest
import regex
from udtools.validator import Validator

import elmolex
from elmolex.formats.cells import ARC, DEPS
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.sentence import Row, Sentence
from elmolex.pipeline.options import Options
from elmolex.pipeline.unlearnt import Unlearnt
from elmolex.segmentation.hidden import Punctuation, segmented_without
from elmolex.segmentation.training_text import TrainingText
from elmolex.segmentation.udpipe import Segment
from tests.support import QUICK, SPANISH, assert_valid, conllu, sentences_of

EMOJI = ["😍", "👍🏿", "🇳🇴", "👩‍🚒", "❤️", "1️⃣", "🏴\U000e0067\U000e0062\U000e0077\U000e007f"]
NONE, FULL = Punctuation(()), Punctuation(",.")


def words_of(model, text, **options):
    return [one.words for one in sentences_of(model.parse(text, **options).to_conllu())]


def analysis(words, without=()):
    """Heads are given by their forms, so that the words left out change no number."""
    forms = {word.id: word.form for word in words}
    kept = (word for word in words if word.upos not in without)
    return [(*word.columns[1:6], forms.get(word.head), word.deprel) for word in kept]


@pytest.fixture(scope="module", params=["fast", "udpipe"])
def unpunctuated(request, tmp_path_factory):
    sentences = list(read_conllu(SPANISH["train"]))
    for sentence in sentences:
        words = [word for word in sentence.words if word.upos != "PUNCT"]
        ids = {word.id: str(number) for number, word in enumerate(words, 1)} | {"0": "0"}
        for word in words:
            word.id, word.head, word.misc = ids[word.id], ids[word.head], "_"
        sentence.rows, sentence.comments = words, []
    folder = tmp_path_factory.mktemp("unpunctuated")
    write_conllu(folder / "es.conllu", sentences)
    settings = QUICK["settings"].get(request.param) or {"udpipe": QUICK["udpipe"]}
    return elmolex.train(
        folder / "es.conllu", out=folder / "m", system=request.param, settings=settings
    )


def test_a_model_without_punctuation_attaches_marks_and_ends_sentences_at_stops(unpunctuated):
    parsed = words_of(unpunctuated, "El perro, que corre, come pan. ¿la niña (Ana) canta?")
    plain = words_of(unpunctuated, "El perro que corre come pan\nla niña Ana canta", input="tokens")
    assert [analysis(one, ["PUNCT"]) for one in parsed] == list(map(analysis, plain))
    marks = [word for words in parsed for word in words if word.upos == "PUNCT"]
    assert [(w.lemma, w.deprel) for w in marks] == [(mark, "punct") for mark in ",,.¿()?"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("uno, dos. tres fin cuatro!", "uno , dos . | tres fin cuatro !"),
        ("uno fin dos fin tres", "uno fin | dos fin | tres"),
        ("uno. dos fin, tres", "uno . | dos fin , | tres"),
        ("uno fin\ndos. tres fin; cuatro.", "uno fin | dos . | tres fin ; | cuatro ."),
        ("dijo. «Ven.» y «¿ya?» dijo", "dijo . | « Ven . » | y « ¿ ya ? » dijo"),
        ("dijo... y M. Tulio", "dijo ... y M . Tulio"),
        ("3,5 .xx. a.org/b?c d’ sí-no Kal. x,y", "3,5 .xx. a.org/b?c d’ sí-no Kal. x , y"),
        ("子曰。學而，時習", "子曰 。 | 學而 ， 時習"),
        ("?! .", "? ! ."),
        ("uno fin " * 80 + "dos.", "uno fin | " * 80 + "dos ."),
    ],
)  # fmt: skip
def test_stops_overrule_a_segmenter_that_has_seen_none(text, expected):
    def at_fin(texts):
        parts = (regex.split(r"(?<=fin)", one) for one in texts)
        return [[list(map(Segment, one.split())) for one in own if one.strip()] for own in parts]

    hidden = regex.compile(Punctuation((), ["kal"]).in_text, regex.V1)
    (found,) = segmented_without(hidden, at_fin, [text])
    assert " | ".join(" ".join(token.form for token in one) for one in found) == expected


def test_a_mark_within_words_is_not_punctuation():
    def of(rows):
        return Punctuation.of(TrainingText(sentences_of(conllu(rows))).knowledge.evidence)

    assert of("1 Kal.\n2 ya\n3 ?") == ({"?"}, ["kal"]) and not of("1 ya\n2 .").is_complete
    assert of("1 他\n2 ，\n3 来\n4 。").is_complete


def test_marks_attach_as_the_validator_wants_to_any_tree(tmp_path):
    generator, sentences = Random(0), []
    for number in range(300):
        forms = generator.choices("aaaaaa,().😍", k=generator.randint(1, 12))
        spaces = generator.choices(["_", "SpaceAfter=No"], k=len(forms))
        rows = [Row(str(i + 1), form, misc=spaces[i]) for i, form in enumerate(forms)]
        with Unlearnt(NONE, (), None).shown([rows], Options(), ARC + DEPS) as shown:
            for words in shown:
                order = generator.sample(words, len(words))
                for place, word in enumerate(order):
                    word.upos, word.deprel = "NOUN", "nmod" if place else "root"
                    word.head = generator.choice(order[:place]).id if place else "0"
            for word in (word for words in shown for word in words):
                word.deps = f"{word.head}:{word.deprel}"
        assert all(row.deps == f"{row.head}:{row.deprel}" for row in rows)
        assert [row.misc for row in rows] == spaces
        sentences.append(Sentence(rows, [f"# sent_id = {number}"]))
    write_conllu(path := tmp_path / "a.conllu", sentences)
    found = Validator(lang="ud", level=3, output=None).validate_files([str(path)]).error_tracker
    assert {one.testid for one in found} == {"missing-text", "edeps-identical-to-basic-trees"}


@pytest.mark.parametrize(
    ("forms", "expected"),
    [("a b c 😍", "goeswith goeswith"), ("a b 😍 c", "goeswith dep"), ("a ( b c", "dep dep")],
)
def test_no_word_is_split_across_one_that_was_left_out(forms, expected, tmp_path):
    rows = [Row(str(number), form) for number, form in enumerate(forms.split(), 1)]
    with Unlearnt(NONE, (), None).shown([rows], Options(), ARC + DEPS) as ((first, *parts),):
        first.lemma, first.upos, first.feats = "abc", "NOUN", "Typo=Yes"
        first.head, first.deprel, first.deps = "0", "root", "0:root"
        for part in parts:
            part.upos, part.head, part.deprel, part.deps = "X", "1", "goeswith", "1:goeswith"
    assert [row.deprel for row in rows if row.upos == "X"] == expected.split()
    assert all(row.deps == f"{row.head}:{row.deprel}" for row in rows)
    assert all((row.lemma == "_") == (row.deprel == "goeswith") for row in rows)
    write_conllu(path := tmp_path / "a.conllu", [Sentence(rows, ["# sent_id = 1"])])
    found = Validator(lang="ud", level=3, output=None).validate_files([str(path)]).error_tracker
    assert not [one.testid for one in found if "goeswith" in one.testid]


def test_a_left_out_word_leaves_its_space_whatever_else_misc_holds():
    rows = [Row("1", "a", misc=(misc := "SpaceAfter=No|TokenRange=0:1")), Row("2", "😍")]
    with Unlearnt(FULL, (), None).shown([rows], Options(), ()) as ((word,),):
        assert word.space_after
    assert rows[0].misc == misc


def test_a_given_relation_decides_the_tag_of_a_left_out_word():
    given = conllu(
        "1 I _ _ _ _ 2 nsubj\n2 like _ _ _ _ 0 root\n3 • _ _ _ _ 2 obj\n4 🍕 _ _ _ _ 2 punct"
    )
    for options in ({"keep_heads": True}, {"stop_after": "tag"}):
        (words,) = words_of(elmolex.load("en"), given, input="conllu", **options)
        assert words[2].upos != "PUNCT" == words[3].upos


def test_emoji_are_symbols_that_change_no_other_word(any_model, tmp_path):
    text = f"{EMOJI[0]} La niña{EMOJI[1]} canta {''.join(EMOJI[2:])}"
    assert_valid(any_model.parse(text + "\n\n😀😀").to_conllu(), tmp_path)
    (words,) = words_of(any_model, text, input="lines")
    symbols = [(w.form, w.lemma, w.deprel) for w in words if w.upos == "SYM"]
    assert symbols == [(emoji, emoji, "discourse") for emoji in EMOJI]
    (plain,) = words_of(any_model, "La niña canta", input="lines")
    assert analysis(words, ["SYM"]) == analysis(plain)


def test_markup_changes_no_other_word():
    texts = "## I said _you_ are **very** good at `maths`", "I said you are very good at maths"
    (words,), (plain,) = (words_of(elmolex.load("en"), one, input="lines") for one in texts)
    assert analysis(words, ["PUNCT"]) == analysis(plain) and len(words) == len(plain) + 7


def test_given_annotation_of_an_emoji_stays():
    given = conllu("1 😀\n2 I _ _ _ _ 3 nsubj\n3 ❤️ love VERB\n4 🍕 _ _ _ _ 3 obj\n5 🙂 _ INTJ")
    options = {"input": "conllu", "keep_tags": True, "keep_heads": True, "confidence": True}
    (words,) = words_of(elmolex.load("en"), given, **options)
    assert [word.upos for word in words] == ["SYM", "PRON", "VERB", "SYM", "INTJ"]
    assert [word.columns[6:8] for word in words[1:4:2]] == [("3", "nsubj"), ("3", "obj")]
    assert all("ArcConfidence" in word.misc for word in words)


def test_a_treebank_with_emoji_keeps_its_convention():
    few, many = Unlearnt(FULL, "😀", None), Unlearnt(FULL, "😀😂🙂", None)
    assert list(map(few.view, "😀🍕©,")) == ["😀", "", "©", ","]
    assert list(map(many.view, "😀🍕")) == ["😀", "🙂"]


@pytest.mark.parametrize("address", ["Ana.b@example.org", "https://example.org/A?b", "www.a.es"])
def test_an_address_is_parsed_as_a_name(run, address):
    model = elmolex.load(run / "models/fast/es_sample")
    name = model._pipeline._unlearnt.view(address)
    word, other = (words_of(model, f"ve a {one}", input="tokens")[0][2] for one in (address, name))
    assert name.istitle() and word.form == word.lemma == address
    assert word.columns[3:] == other.columns[3:]
