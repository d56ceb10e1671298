import bz2
import gzip

import pytest

from elmolex.errors import ElmolexError
from elmolex.formats.checks import (
    mend_feats,
    warn_of_other_relations,
)
from elmolex.formats.conllu import read_conllu
from elmolex.formats.partial import read_training
from tests.support import SAMPLE, conllu, sentences_of, write

CLEAN = conllu("""
    # sent_id = one
    # text = Ve al mar
    1 Ve ir VERB _ _ 0 root
    2-3 al
    2 a a ADP _ _ 4 case
    3 el el DET _ _ 4 det
    4 mar mar NOUN _ _ 1 obl

    # sent_id = two
    1 Año año NOUN _ _ 0 root
""")


def rewritten(path, encoding="utf-8"):
    return "".join(sentence.to_conllu() for sentence in read_conllu(path, encoding))


@pytest.mark.parametrize("path", sorted(SAMPLE.glob("*/*.conllu")), ids=lambda path: path.name)
def test_the_sample_is_written_back_byte_for_byte(path):
    assert rewritten(path).encode() == path.read_bytes()


def test_odd_but_valid_content_is_kept(tmp_path):
    text = (
        "#\n# a free remark \n# k = 1\n# k = 2\n"
        "1\t#\t#\tSYM\t_\t_\t0\troot\t0:root\tUrl=a=b|K=1|K=2|bare\n"
        "1.1\tx\t_\t_\t_\t_\t_\t_\t1:dep\t_\n"
        "2\t4  0\u202800\t_\tNUM\t_\t_\t1\tdep\t1:dep\t_\n\n"
    )
    assert rewritten(write(tmp_path / "a", text)) == text
    assert [word.form for word in sentences_of(text)[0].words] == ["#", "4  0\u202800"]


SAVED_AS = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no final line end": lambda text: text.rstrip().encode(),
    "blank rows": lambda text: ("\n\n" + text.replace("\n\n", "\n\n \n\n")).encode(),
    "spreadsheet": lambda text: text.replace("\n", "\t\t\n").encode(),
    "stray spaces": lambda text: text.replace("\t", " \t ").replace("\n", " \n").encode(),
    "joined files": lambda text: text.replace("# sent_id", "\ufeff# sent_id").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, way):
    assert rewritten(write(tmp_path / 'l\'été "2".conllu', SAVED_AS[way](CLEAN))) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = write(tmp_path / "a", CLEAN.encode(encoding))
    with pytest.raises(ElmolexError, match="--encoding"):
        rewritten(path)
    assert rewritten(path, encoding) == CLEAN


def test_a_bad_byte_far_into_a_file_is_placed_exactly(tmp_path):
    good = (CLEAN * 2000).encode()
    with pytest.raises(ElmolexError, match=f"line 22001: not UTF-8, at byte {len(good) + 2};"):
        rewritten(write(tmp_path / "a", good + b"# \xe9\n"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\troot\t_\t_\n2-3", "\troot\t_\n2-3", "line 3: 9 columns found, 10 needed"),
        ("\t", " ", "line 3: .*tab-separated"),
        ("\tir\t", "\t\t", "line 3: LEMMA is empty"),
        ("\n\n#", "\n#", "line 8: a comment inside a sentence"),
        ("\n\n# sent_id = two", "", "line 8: ID 1 stands where word 5 should; is a blank line"),
        ("2-3", "2-9", "line 7: word 5 is missing"),
        ("2-3", "02-Mar", "line 4: ID '02-Mar' is not"),
        ("1\tVe\t", '1\t""""\t', "line 3: a spreadsheet"),
        ("1\tVe\t", '1\t","\t', "line 3: a spreadsheet"),
        ("\t1\tobl", "\t7\tobl", "line 7: sentence one: HEAD '7'"),
        ("\t1\tobl", "\t0\tobl", "line 3: sentence one: more than one root: words 1 and 4"),
        ("\t1\tobl", "\t2\tobl", "line 3: sentence one: a cycle of words 2 and 4"),
        ("\tobl", "\troot", "line 7: .*root goes with HEAD 0"),
        ("\tobl", "\tObl", "line 7: .*DEPREL 'Obl'"),
        ("ADP", "CONJ", "line 5: .*did you mean 'CCONJ'"),
        ("ADP", "adp", "line 5: .*unknown UPOS 'adp'; did you mean 'ADP'"),
    ],
)
def test_a_fault_is_reported_with_its_line(tmp_path, old, new, message):
    path = write(tmp_path / "bad.conllu", CLEAN.replace(old, new))
    with pytest.raises(ElmolexError, match=f"bad.conllu, {message}"):
        read_training(path, "utf-8")


def test_the_longest_sentence_has_5000_words():
    def chain(length):
        return conllu("\n".join(f"{i + 1} w _ X _ _ {i} dep" for i in range(length)))

    assert len(sentences_of(chain(5000))[0].words) == 5000
    with pytest.raises(ElmolexError, match="line 12: a sentence of more than 5,000 words"):
        sentences_of(CLEAN + chain(5001))


def test_feats_are_learnt_sorted_and_without_repeats(caplog):
    sentences = sentences_of(conllu("1 a a X _ NumType=Card|Number=Sing|Case=Nom|Case=Acc 0 root"))
    mend_feats(sentences)
    assert sentences[0].words[0].feats == "Case=Acc,Nom|Number=Sing|NumType=Card"
    assert "line 1: FEATS are unsorted" in caplog.text


def test_doubtful_training_data_gets_a_warning(caplog):
    first, _ = sentences_of(CLEAN)
    warn_of_other_relations([first])
    assert not caplog.text
    warn_of_other_relations(sentences_of(CLEAN.replace("obl", "dobj")))
    assert "valid UD: dobj" in caplog.text


@pytest.mark.parametrize("form", ['","', '""""'])
def test_a_word_in_quotes_is_read_if_the_text_has_it(tmp_path, form):
    text = f"# text = {form}\n1\t{form}\t{form}\tPUNCT\t_\t_\t0\troot\t_\t_\n\n"
    (sentence,) = read_conllu(write(tmp_path / "a.conllu", text))
    assert sentence.to_conllu() == text
