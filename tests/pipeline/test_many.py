"""What `parse_many` takes, and what it does with a bad item."""

import pandas
import pytest

import elmolex
from tests.cli.test_replacing import MODEL

FRAME = pandas.DataFrame({"text": ["Uno", "Dos"]})


@pytest.fixture(scope="module")
def stored():
    return elmolex.load(MODEL)


@pytest.mark.parametrize(
    "texts",
    [FRAME, FRAME.to_numpy(), {"a": "Uno"}, [["Perros", "ladran"]], [("a", "b", "c")], b"a"],
)
def test_what_is_no_series_of_texts_is_a_type_error(stored, texts):
    with pytest.raises(TypeError):
        list(stored.parse_many(texts, input="tokens"))


@pytest.mark.parametrize(
    "bad", ["a\ud83d", "a\0", float("nan"), "a" * 100_001, "a, " * 2600], ids=range(5)
)
def test_the_texts_before_a_bad_one_are_yielded_and_it_can_be_skipped(stored, bad, caplog):
    texts = [("Uno", "a"), (bad, "b"), ("Dos", "c")]
    documents = stored.parse_many(texts, input="lines")
    assert next(documents)[0][0]["form"] == "Uno"
    with pytest.raises((elmolex.ElmolexError, TypeError), match=r"text 2 \(b\)"):
        next(documents)
    found = list(stored.parse_many(texts, input="lines", skip_unreadable=True))
    assert [(one.id, len(one), bool(one.error)) for one in found] == [
        ("a", 1, False),
        ("b", 0, True),
        ("c", 1, False),
    ]
    assert "skipped text 2 (b)" in caplog.text


def test_the_texts_before_a_failure_of_their_generator_are_yielded(stored):
    documents = stored.parse_many("a" * (1 // number) for number in (1, 0))
    assert len(next(documents)) == 1
    with pytest.raises(ZeroDivisionError):
        next(documents)


def test_document_and_sentence_name_one_sentence(stored):
    texts = [("a\nb", 3), ("c", 9), "d", ("e", 3)]
    words = pandas.concat(one.to_pandas() for one in stored.parse_many(texts, input="lines"))
    places = list(zip(words.document, words.sentence, strict=True))
    assert places == [(3, 1), (3, 2), (9, 1), (3, 3), (3, 4)]
