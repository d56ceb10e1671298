from unittest.mock import Mock

import pytest

from elmolex.errors import ElmolexError
from elmolex.formats.conllu import read_conllu
from elmolex.segmentation.udpipe import Segment, UDPipe, segments_of
from elmolex.segmentation.udpipe_training import train_udpipe
from tests.cli.test_replacing import MODEL
from tests.support import SPANISH, write


def test_a_long_word_is_left_out_of_training_and_kept_whole_in_tagging(tmp_path, caplog):
    sentences = list(read_conllu(SPANISH["dev"]))
    words = sentences[0].words
    words[0].form = "ñ" * 300
    trained = train_udpipe(sentences, [], {"tagger": {"iterations": 1}}, {})
    assert "a 600-byte word" in caplog.text
    model = UDPipe(write(tmp_path / "m", trained))
    model.tag(words)
    assert words[0].form == words[0].lemma == "ñ" * 300
    with pytest.raises(ElmolexError, match="no tokenizer"):
        model.segment("Hola.")


def test_multiword_tokens_are_split(model_folder):
    (sentence,) = UDPipe(model_folder / "model.udpipe").segment("Voy al mar")
    assert sentence == [Segment("Voy"), Segment("al", ("a", "el")), Segment("mar")]


@pytest.mark.parametrize(
    ("form", "words", "tokens"),
    [
        ("por qué", ["por", "qué"], ["por", "qué"]),
        ("junto al", ["junto", "a", "el"], ["junto al"]),
        ("10 000", ["10 000"], ["10 000"]),
    ],
)
def test_no_multiword_token_holds_a_space(form, words, tokens):
    assert segments_of(form, words) == list(map(Segment, tokens))


def test_silent_failures_become_errors(tmp_path):
    with pytest.raises(ElmolexError, match="not a UDPipe 1 model"):
        UDPipe(write(tmp_path / "m", "text"))
    with pytest.raises(ElmolexError, match="could not be trained"):
        train_udpipe(list(read_conllu(SPANISH["dev"])), [], {"tokenizer": {"epochs": "x"}}, {})


def test_the_tokenizer_gets_no_long_run_of_punctuated_text():
    model, text = UDPipe(MODEL / "model.udpipe"), "a." * 5000 + " " + "b" * 3000
    forms = [token.form for sentence in model.segment(text) for token in sentence]
    assert "".join(forms) == text.replace(" ", "")
    model._model = Mock(**{"newTokenizer.return_value.nextSentence.return_value": False})
    model.segment(text)
    *steps, word = model._model.newTokenizer().setText.call_args.args[0].split()
    assert max(map(len, steps)) < 210 and word == "b" * 3000
