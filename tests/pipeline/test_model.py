import json
import re
from itertools import count

import conllu as conllu_library
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ufal import udpipe

import elmolex
from tests.support import SPANISH, assert_valid, conllu, sentences_of
from tests.trees import assert_tree

TEXT = " El perro va al parque.  ¿Vienes\tconmigo?\n\nHoy\u00a0no llueve.\n"
AWKWARD = st.sampled_from([*" \n\r\t.#_|=\\'\xa0\u2028\x85\x1c\u200b\u0301\ufeff", "al ", "\n\n"])
ANY_TEXT = st.lists(AWKWARD | st.characters(min_codepoint=1, codec="utf-8"), max_size=40).map(
    "".join
)


@given(text=ANY_TEXT, kind=st.sampled_from(["text", "lines", "tokens"]))
def test_any_text_keeps_its_characters_and_gets_valid_trees(
    any_model, tmp_path_factory, text, kind
):
    output = any_model.parse(text, input=kind, offsets=True).to_conllu()
    tokens = [token.row for sentence in sentences_of(output) for token in sentence.tokens()]
    # A byte-order mark is no part of the text, though UDPipe keeps one that is not at the start.
    spelled = "".join(row.form for row in tokens).replace("\ufeff", "")
    assert spelled == "".join(text.replace("\ufeff", "").split())
    for row in tokens:
        start, end = map(int, re.search(r"TokenRange=(\d+):(\d+)", row.misc).groups())
        assert text[start:end] == row.form
    for sentence in sentences_of(output):
        assert_tree(sentence)
    assert len(output.splitlines()) == output.count("\n")
    assert_valid(output, tmp_path_factory.getbasetemp())


def written_by_udpipe(text, output_format):
    reader = udpipe.InputFormat.newConlluInputFormat()
    writer = udpipe.OutputFormat.newOutputFormat(output_format)
    reader.setText(text)
    sentence, written = udpipe.Sentence(), ""
    while reader.nextSentence(sentence):
        written += writer.writeSentence(sentence)
    return written + writer.finishDocument()


@pytest.mark.parametrize("text", [TEXT, "\u3000Hoy\u202f! Voy\u00a0 al \u2009mar.\u00a0\n"])
def test_udpipe_rebuilds_the_text_from_our_spacing(model, tmp_path, text):
    output = model.parse(text).to_conllu()
    assert written_by_udpipe(output, "plaintext") == text
    assert_valid(output, tmp_path)


def test_epe_equals_udpipes(any_model):
    document = any_model.parse(TEXT.replace(" al ", " a ").replace("\n", "\r\n"), offsets=True)
    expected = written_by_udpipe(document.to_conllu(), "epe")
    assert [*map(json.loads, document.to_epe().splitlines())] == [
        *map(json.loads, expected.splitlines())
    ]


def test_the_words_of_a_multiword_token_share_its_span(model):
    nodes = json.loads(model.parse("\ufeffVoy al mar").to_epe())["nodes"]
    spans = [(node["form"], node["start"], node["end"]) for node in nodes]
    assert spans == [("Voy", 1, 4), ("a", 5, 7), ("el", 5, 7), ("mar", 8, 11)]


def test_windows_text_parses_like_clean_text(model):
    windows = "\ufeff" + TEXT.replace("\n", "\r\n")
    assert model.parse(windows).to_conllu() == model.parse(TEXT).to_conllu()


def test_documents_are_conllu_objects(model):
    document = model.parse(TEXT, confidence=True)
    assert list(document) == list(conllu_library.parse(document.to_conllu()))
    assert document[0].to_tree().token["deprel"] == "root"
    words = [word for s in document for word in s if isinstance(word["id"], int)]
    assert all(0 <= float(word["misc"]["ArcConfidence"]) <= 1 for word in words)


def test_many_documents_keep_their_boundaries(any_model):
    texts = ["Voy al", "", "mar. Hoy", " \n", TEXT]
    together = [document.to_conllu() for document in any_model.parse_many(texts)]
    assert together == [any_model.parse(text).to_conllu() for text in texts]


def test_many_documents_stream(model):
    numbers = count()
    assert len(next(model.parse_many("uno dos tres " * 50 for _ in numbers))) == 1
    assert next(numbers) < 200


def test_conllu_input_keeps_all_but_the_predicted_columns(any_model, tmp_path):
    given = conllu("""
        # a remark
        # sent_id = s7
        # text = Voy al mar.
        1 Voy x X x _ 4 dep 0:root Link=a=b|K=1|K=2
        1.1 voy _ _ _ _ _ _ 1:conj
        2-3 al _ _ _ Typo=Yes
        2 a x X x _ 0 root 4:case
        3 el x X x _ 0 root 4:det
        4 mar x X x _ 1 dep 1.1:obl SpaceAfter=No
        5 . x X x _ 1 dep 1:punct
    """)
    output = any_model.parse(given, input="conllu").to_conllu()
    (before,), (after,) = sentences_of(given), sentences_of(output)
    del before.rows[1]
    assert after.comments == before.comments and after.rows[1] == before.rows[1]
    assert [(r.id, r.form, r.misc) for r in after.rows] == [
        (r.id, r.form, r.misc) for r in before.rows
    ]
    assert_valid(output, tmp_path)


def test_the_inputs_annotation_is_used_only_when_asked_for(any_model):
    def words(text, **options):
        output = any_model.parse(text, input="conllu", **options).to_conllu()
        return [word for sentence in sentences_of(output) for word in sentence.words]

    gold = SPANISH["test"].read_text(encoding="utf-8")
    bare = "".join(sentence.without_annotation().to_conllu() for sentence in sentences_of(gold))
    assert words(gold) == words(bare) == words(bare, keep_tags=True)
    gold_tags = [word.columns[:6] for sentence in sentences_of(gold) for word in sentence.words]
    assert [word.columns[:6] for word in words(gold, keep_tags=True)] == gold_tags


def test_lines_and_tokens(model):
    lines = model.parse("Hoy no. Voy al mar.\n\n  sin punto \n", input="lines")
    assert [s.metadata["text"] for s in lines] == ["Hoy no. Voy al mar.", "sin punto"]
    (tokens,) = model.parse("Sr. al # _", input="tokens")
    assert [word["form"] for word in tokens] == ["Sr.", "al", "#", "_"]


def test_5000_words_are_parsed_and_more_are_refused(model):
    (sentence,) = sentences_of(model.parse("la casa " * 2500, input="tokens").to_conllu())
    assert_tree(sentence)
    assert len(sentence.words) == 5000
    for kind, line in (("tokens", "a " * 5001), ("lines", "a, " * 2501)):
        with pytest.raises(elmolex.ElmolexError, match="line 2: a sentence of more than 5,000"):
            model.parse("Hola\n" + line, input=kind)


@pytest.mark.parametrize("character", ["\0", "\ud800"])
def test_what_is_not_text_is_refused(model, character):
    with pytest.raises(elmolex.ElmolexError, match="text 2, line 2: .* at character 3"):
        list(model.parse_many(["a", f"a\nb{character}c"]))


def test_misuse_is_explained(model):
    with pytest.raises(TypeError, match="use parse"):
        model.parse_many("Hola")
    with pytest.raises(elmolex.ElmolexError, match="did you mean 'lines'"):
        model.parse("Hola", input="line")
