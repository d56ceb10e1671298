import json

import pytest

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.data import CheckRawText
from elmolex.formats.partial import read_training
from elmolex.formats.sniffing import is_annotated, warning_of_columns
from tests.support import conllu, sentences_of, write


def tabbed(text):
    lines = map(str.strip, text.strip().split("\n"))
    return "\n".join(s if s.startswith("#") else "\t".join(s.split()) for s in lines) + "\n\n"


PLAIN = conllu("1 Llueve llover VERB VERB Mood=Ind 0 root\n2 hoy hoy ADV ADV _ 1 advmod")
CUPT = tabbed("""
    # global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE
    1 Llueve llover VERB VERB Mood=Ind 0 root _ _ 1:VID
    2 hoy hoy ADV ADV _ 1 advmod _ _ 1
""")
REORDERED = tabbed("""
    # global.columns = FORM HEAD DEPREL UPOS XPOS LEMMA FEATS
    Llueve 0 root VERB VERB llover Mood=Ind
    hoy 1 advmod ADV ADV hoy _
""")
CONLL_X = tabbed("""
    1 Llueve llover VERB VERB Mood=Ind 0 root 0 root
    2 hoy hoy ADV ADV _ 1 advmod 1 advmod
""")
CONLL_2009 = tabbed("""
    1 Llueve llover lluvia VERB NOUN Mood=Ind _ 0 2 root nsubj _ _ _
    2 hoy hoy hoy ADV NOUN _ Number=Sing 1 0 advmod root _ _ _
""")
PREDICTED_2009 = tabbed("""
    1 Llueve _ llover _ VERB _ Mood=Ind -1 0 _ root _ _
    2 hoy _ hoy _ ADV _ _ _ 1 _ advmod _ _
""")
RELATIVES = [CUPT, REORDERED, CONLL_X, CONLL_2009, PREDICTED_2009]


@pytest.mark.parametrize("text", RELATIVES)
def test_a_relative_reads_and_scores_as_the_conllu_that_it_stands_for(cli, tmp_path, text):
    assert [sentence.to_conllu() for sentence in sentences_of(text * 2)] == [PLAIN, PLAIN]
    wrong = write(tmp_path / "system", text.replace("advmod", "obj"))
    scores = json.loads(cli("evaluate", write(tmp_path / "gold", PLAIN), wrong, "--json").stdout)
    assert (scores["UAS"], scores["LAS"]) == (100, 50)


def test_semantic_roles_go_to_misc_and_two_analyses_get_a_warning(caplog):
    text = CONLL_2009.replace("nsubj\t_\t_", "nsubj\tY\tllover.1").replace(
        "root\t_\t_\t_", "root\t_\t_\tTMP"
    )
    assert [word.misc for word in sentences_of(text)[0].words] == ["Pred=llover.1", "APreds=TMP"]
    assert "line 1: HEAD and PHEAD differ" in caplog.text


def test_a_declaration_of_the_usual_columns_is_kept_and_a_hash_may_be_a_form():
    usual = CUPT.split(" PARSEME")[0] + "\n" + PLAIN
    assert sentences_of(usual)[0].to_conllu() == usual
    assert sentences_of(REORDERED.replace("hoy\t1", "#hoy\t1"))[0].words[1].form == "#hoy"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CUPT.replace("\t1:VID", ""), "line 2: 10 columns found, 11 needed"),
        (CUPT.replace("FORM", "WORD"), "line 1: global.columns must name FORM"),
        (CUPT.replace("XPOS", "UPOS"), "line 1: .*twice"),
        (CUPT.split("\n", 1)[1], "line 1: 11 columns found, 10 needed; .*global.columns"),
        (conllu("1 a _ _ _ _ 0 root 0 Gloss=b"), "line 1: DEPS is the bare number 0"),
        (conllu("1 a\n2 b _ _ _ _ 1 obj 1 obj"), "line 2: DEPS is the bare number 1"),
        (CONLL_X + conllu("1 a _ _ _ _ _ _ _ Gloss=b"), "line 4: .*a file has one layout"),
        (CONLL_2009.replace("\troot\t_\t_\t_", ""), "line 2: 11 columns found, 13 needed"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, message):
    with pytest.raises(ElmolexError, match=message):
        sentences_of(text)


def test_a_scheme_of_its_own_is_trained_on_and_a_slip_is_not(tmp_path, caplog):
    own = conllu("1 Yo _ P PP _ 2 SBJ\n2 voy _ V VM _ 0 Pred\n3 ya _ R RG _ 2 ADV-TMP")
    (sentence,) = read_training(write(tmp_path / "own", own), "utf-8")
    labels = [(word.upos, word.deprel) for word in sentence.words]
    assert labels == [("P", "SBJ"), ("V", "root"), ("R", "ADV-TMP")]
    assert "tags are not UD's" in caplog.text and "such as 'Pred'" in caplog.text
    with pytest.raises(ElmolexError, match="(?s)unknown UPOS 'P'.*DEPREL 'SBJ'"):
        read_training(write(tmp_path / "mixed", PLAIN * 4 + own), "utf-8")


def test_annotation_is_refused_as_raw_text_to_train_on(tmp_path):
    stage = CheckRawText(texts=((write(tmp_path / "a.txt", PLAIN), "utf-8"),))
    with pytest.raises(ElmolexError, match="a.txt: is CoNLL-U"):
        stage.run(tmp_path, 1)


def test_annotation_is_told_from_prose():
    spaced, quoted = PLAIN.replace("\t", "   "), '"1"' + PLAIN[1:]
    for text in (*RELATIVES, PLAIN, spaced, quoted, "\r\n# a remark\r\n\r\n" + PLAIN):
        assert is_annotated(text)
    for text in ("", "# Title\n\nText.\n", "1\tIn the beginning\n", "1 a b c d e 7 g h i\n"):
        assert not is_annotated(text)


@pytest.mark.parametrize("columns", [PLAIN, "a\tDT\nb\tNN\nc\tVB\n", "a O\nb B-LOC\nc O\n"])
def test_columns_inside_prose_get_one_warning(caplog, columns):
    chunks = ["Some\tprose.\n", "More of it.\n" + columns, columns]
    assert list(warning_of_columns(chunks, "story")) == chunks
    assert [record.getMessage()[:14] for record in caplog.records] == ["story, line 3:"]
