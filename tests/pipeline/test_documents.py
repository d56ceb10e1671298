"""What a `Document` turns into, and a `Model` in other processes."""

import pickle
import shutil
import subprocess
import sys

import pandas
import pytest

import elmolex
from elmolex.pipeline.sharing import _in_use
from tests.formats.test_layouts import CUPT
from tests.support import assert_valid, conllu, sentences_of, write

TEXT = " El perro va al parque.  ¿Vienes\tconmigo?\n\nHoy\u00a0no llueve.\n"


def test_pairs_name_their_documents_and_join_into_a_valid_file(model, tmp_path):
    documents = list(model.parse_many([(TEXT, 7), ("", "none"), ("Hoy no", "a b"), (TEXT, 7)]))
    assert [document.id for document in documents] == [7, "none", "a b", 7]
    assert documents[2][0].metadata["newdoc id"] == "a_b"
    assert_valid("".join(document.to_conllu() for document in documents), tmp_path)


def test_a_data_frame_has_the_words_and_merges_with_its_source(model):
    letters = pandas.DataFrame({"text": [TEXT, "", "Hoy"], "id": [5, 6, 7]})
    documents = list(model.parse_many(zip(letters.text, letters.id, strict=True)))
    words = pandas.concat(document.to_pandas() for document in documents)
    expected = [w for d in documents for s in d for w in s if isinstance(w["id"], int)]
    for column in ("id", "form", "lemma", "upos", "head", "deprel"):
        assert list(words[column]) == [word[column] for word in expected]
    assert all(words[name].dtype == "int64" for name in ("document", "start", "end"))
    last = words.merge(letters, left_on="document", right_on="id").iloc[-1]
    assert last.text[last.start : last.end] == last.form == "Hoy"


@pytest.mark.parametrize("text", [CUPT, conllu("# a remark\n1-2 al\n1 a _ _ _ _ _ _ _ seen\n2 el")])
def test_a_sentence_edited_through_its_tree_is_written_whole(model, text):
    document = model.parse(text, input="conllu")
    (expected,) = sentences_of(document.to_conllu())
    document[0].to_tree().token["lemma"] = "edited"
    next(word for word in expected.words if word.head == "0").lemma = "edited"
    assert sentences_of(document[0].serialize()) == sentences_of(document.to_conllu()) == [expected]


def test_a_notebook_gets_the_first_trees_with_the_text_escaped(model):
    html = model.parse(
        "".join(f"<b>w{n}</b> va\n" for n in range(25)), input="tokens"
    )._repr_html_()
    assert "&lt;b&gt;w19&lt;" in html and "<b>w" not in html and "w20" not in html
    assert "root" in html and "The first 20 of 25 sentences" in html


def test_conllu_is_text_only_on_request(model):
    with pytest.raises(elmolex.ElmolexError, match='say input="conllu"'):
        model.parse(CUPT)
    assert "PARSEME" in model.parse(CUPT, input="text")[0].metadata["text"]


def test_a_pickled_model_is_loaded_again_unless_its_folder_has_changed(run, tmp_path):
    model = elmolex.load(folder := shutil.copytree(run / "models/fast/es_sample", tmp_path / "m"))
    document, pickled = model.parse(TEXT), pickle.dumps(model)
    assert pickle.loads(pickle.dumps(document)).to_pandas().equals(document.to_pandas())
    _in_use.clear()
    folder.rename(tmp_path / "kept")
    shutil.copytree(run / "models/udpipe/es_sample", folder)
    with pytest.raises(elmolex.ElmolexError, match="another model"):
        pickle.loads(pickled).parse(TEXT)
    shutil.rmtree(folder)
    (tmp_path / "kept").rename(folder)
    assert pickle.loads(pickled).parse(TEXT) == document


POOL = """
import multiprocessing, sys, elmolex
if __name__ == "__main__":
    model = elmolex.load(sys.argv[1], threads=2)
    texts = ["El perro va al parque. " * 100, "Hoy no."]
    expected = [model.parse(text).to_conllu() for text in texts]
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            parsed = pool.map_async(model.parse, texts).get(120)
            assert [document.to_conllu() for document in parsed] == expected
"""


def test_a_pool_parses_after_its_parent_has_used_threads(run, tmp_path):
    script = write(tmp_path / "pool.py", POOL)
    subprocess.run([sys.executable, script, run / "models/fast/es_sample"], check=True)
