"""A `Document` is its sentences: edits count in every form of it."""

import copy
import json
import pickle
from pathlib import Path

import conllu as conllu_library
import pytest

import elmolex
from tests.formats.test_layouts import CUPT
from tests.support import conllu

FOLDER = Path(__file__).parents[1] / "release/7f188f7/models/fast-es_sample"
TEXT = "Voy al mar.\nHoy  no llueve.\nElla come pan.\n"
ODD = conllu("""
    #
    #tight=1
    # note = one
    #
    # note = two
    1 Voy ir VERB _ Z=1|A=2|A=3 0 root 0:root K=1|bare|K=2|Empty=|Gloss==
    1.1 voy _ _ _ _ _ _ 1:conj
    2 ya ya ADV _ _ 1 advmod 1:advmod|1.1:advmod
""")
KEEP = {"input": "conllu", "keep_tags": True, "keep_heads": True}


@pytest.fixture(scope="module")
def stored():
    return elmolex.load(FOLDER)


@pytest.fixture
def document(stored):
    return stored.parse(TEXT, input="lines")


def forms_in_each(document):
    epe = [node for line in document.to_epe().splitlines() for node in json.loads(line)["nodes"]]
    words = [
        w for s in conllu_library.parse(document.to_conllu()) for w in s if w["head"] is not None
    ]
    (forms,) = {tuple(one["form"] for one in found) for found in (epe, words)}
    assert tuple(document.to_pandas().form) == forms
    assert all(form in document._repr_html_() for form in forms)
    return " ".join(forms)


@pytest.mark.parametrize("text", [ODD, CUPT.replace("MWE\n", "MWE\n#\n# a\n#\n") * 2])
def test_unedited_output_is_that_of_the_command(cli, stored, text):
    written = cli("parse", FOLDER, "--keep-tags", "--keep-heads", "--threads", 1, input=text).stdout
    document = stored.parse(text, **KEEP)
    for same in (
        document,
        document[:],
        copy.deepcopy(document),
        pickle.loads(pickle.dumps(document)),
    ):
        assert same.to_conllu() == written


def test_an_edit_changes_only_its_own_item(stored):
    document = stored.parse(ODD, **KEEP)
    first, _, last = document[0]
    assert last["deps"] == [("advmod", 1), ("advmod", (1, ".", 1))]
    first["misc"]["New"] = "x"
    del first["misc"]["bare"]
    last["feats"] = {"Polarity": "Pos", "Degree": "Pos"}
    document[0].metadata["source"] = "me"
    written = document.to_conllu()
    assert "\tZ=1|A=2|A=3\t0\troot\t0:root\tK=1|K=2|Empty=|Gloss==|New=x\n" in written
    assert "\tDegree=Pos|Polarity=Pos\t" in written and "# source = me\n" in written
    assert "#tight=1\n# note = one\n# note = two\n" in written
    last["lemma"] = "a\tb"
    with pytest.raises(elmolex.ElmolexError, match="a tab or a line break"):
        document.to_conllu()


def test_edited_words_and_sentences_count_everywhere(stored, document):
    document[2][0]["form"] = "Ana"
    document[2] = document[2].filter(form=lambda form: form != "come")
    del document[1]
    document.append(stored.parse("Sí")[0])
    document.append(conllu_library.parse(conllu("1 Fin fin NOUN _ _ 0 root"))[0])
    expected = "Voy a el mar . Ana pan . Sí Fin"
    assert (
        forms_in_each(document) == forms_in_each(pickle.loads(pickle.dumps(document))) == expected
    )
    words = document.to_pandas()
    assert list(words.sentence.unique()) == [1, 3, 4, 5]
    (pan,) = words[words.form == "pan"].itertuples()
    assert TEXT[pan.start : pan.end] == "pan"


def test_slices_and_sums_are_documents(stored, document):
    assert forms_in_each(document[2:] + document[:1]) == "Ella come pan . Voy a el mar ."
    assert document[1:].to_conllu() == document.to_conllu().split("\n\n", 1)[1]
    first, second = stored.parse_many([("Uno", "a"), ("Dos", "b")])
    assert list((first + second).to_pandas().document) == ["a", "b"]
    plus = stored.parse(CUPT * 2, input="conllu")[1:].to_conllu()
    assert plus.startswith("# global.columns") and "\t1:VID\n" in plus


def test_spacy_gets_the_edits_and_no_deleted_text(document):
    pytest.importorskip("spacy")
    document[0][0]["lemma"] = "edited"
    assert (document.to_spacy().text, document.to_spacy()[0].lemma_) == (TEXT, "edited")
    assert document[1:2].to_spacy().text == "Hoy no llueve."
    del document[1]
    assert document.to_spacy().text == "Voy al mar. Ella come pan."
