import logging
import unicodedata
from collections import Counter

import pytest

from elmolex.errors import ElmolexError
from elmolex.lexicon.files import read_lexicon
from tests.support import write


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level(logging.INFO, "elmolex")
    return lambda text, words="": read_lexicon(
        write(tmp_path / "l", text), words=Counter(words.split())
    )


@pytest.mark.parametrize(
    "table",
    [
        "form\tlemma\tUPOS\nmares\tmar\tNOUN\nfue\tir\tVERB\n",
        '\ufeffLemma,Word form,gloss,POS\r\nmar,mares,"a, b",noun\r\nir,fue,,verb\r\n,,,\r\n',
        "# my words\n;part_of_speech;token;lemma\n0;N;mares;mar\n1;V;fue;ir\n",
        "\tform\tlemma\ttag\n0\tmares\tmar\tNOUN\n1\tfue\tir\tVERB\n",
        "Words, 2020,,\n\nform,lemma,upos\nmares,mar,NOUN\nfue,ir,VERB\n",
        "lemma\tform\ttags\nmar\tmares\tN;PL\nir\tfue\tV;PST\n",
    ],
)
def test_a_header_says_which_column_is_which(read, table, caplog):
    lexicon = read(table, "Mares fue fue azul")
    assert {form: lexicon.lemmas(form) for form in lexicon.forms} == {
        "mares": [("NOUN", "mar")],
        "fue": [("VERB", "ir")],
    }
    assert "a table with a header, with 2 forms; it covers 75.0% of the training" in caplog.text


def test_lemmas_and_features_are_optional(read):
    lexicon = read("form\tupos\tfeats\nmares\tNOUN\tGender=Masc|Number=Plur\nya\tADV\n")
    assert lexicon.features("mares", "NOUN") == ["Gender=Masc", "Number=Plur"]
    assert (lexicon.tags("ya"), lexicon.lemmas("ya")) == (["ADV"], [])


def test_words_that_could_name_columns_are_still_words(read, caplog):
    assert read("lemma\tform\tN;SG\n").lemmas("form") == [("NOUN", "lemma")]
    assert "a UniMorph table" in caplog.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("mares\tmar\tNOUN\nazules\tazul\tADJ\n", "ambiguous, as the third .*names the columns"),
        ("azules\tazul\tADJ\n", "ambiguous"),
        ("".join(f"mar{n}\tmar\tN;PL\n" for n in range(12)), "the first looks like forms"),
        ("word\tform\tupos\n", "line 1: the columns 'word' and 'form' may both be the form"),
        ("form\tlemma\nmares\tmar\n", "line 1: the header names no upos column"),
        ("Words\nform\tlemma\nmares\tmar\n", "line 2: the header names no upos column"),
        ("form\tupos\nmares\tNOUNS\n", "line 2: unknown UPOS 'NOUNS'; did you mean 'NOUN'"),
        ("form,upos\n1,5,NUM\n", "line 2: 3 cells, where the header has 2"),
        ("form\tupos\nmares NOUN\n", "line 2: 1 cells"),
    ],
    ids=range(9),
)
def test_columns_are_never_guessed(read, table, message):
    with pytest.raises(ElmolexError, match=message):
        read(table)


def test_cyrillic_stress_and_decomposed_letters_are_no_obstacle(read):
    table = "вода\u0301\tво\u0301ды\tN;PL\nчай\tча\u0301й\tN;SG\nmás\tmás\tADV;X\n"
    lexicon = read(unicodedata.normalize("NFD", table))
    found = [lexicon.lemmas(form)[0][1] for form in ("воды", "чай", "más")]
    assert found == ["вода", "чай", "más"]


def test_marks_that_the_training_text_lacks_are_dropped_and_others_kept(read, caplog):
    table = "člọ̑vek\tčlovẹ́ka\tN;GEN\nvóda\tvodȇ\tN;GEN\n"
    lexicon = read(table, "človeka vode")
    assert lexicon.lemmas("človeka") == [("NOUN", "človek")] and lexicon.lookup("vodȇ")
    assert not lexicon.lookup("cloveka") and "100.0%" in caplog.text
    assert not read(table, "other words").lookup("vode")
    assert "covers 0.0%" in caplog.records[-1].message and caplog.records[-1].levelname == "WARNING"
