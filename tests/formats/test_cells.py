"""What `_` and the mark `Predicted` mean, wherever annotation is read."""

import pytest

import elmolex
from elmolex.drawing.sentences import drawings_of_both
from elmolex.errors import ElmolexError
from elmolex.evaluation.caveats import caveats
from elmolex.evaluation.scoring import Evaluation
from elmolex.formats.cells import annotated
from elmolex.formats.checks import read_trees
from elmolex.formats.partial import read_dev, read_training, with_gaps_guessed
from tests.support import conllu, sentences_of, write

FULL = conllu("""
    1 Ducks duck NOUN NNS Number=Plur 3 nsubj
    2 often often ADV RB _ 3 advmod
    3 dive dive VERB VBP Tense=Pres 0 root
""")
ONLY_UPOS = conllu("1 Ducks _ NOUN\n2 often _ ADV\n3 swim _ VERB")
MARKED = FULL.replace("nsubj\t_\t_", "nsubj\t_\tPredicted=FEATS,HEAD,DEPREL")
SPLIT = conllu("""
    1 They they PRON PRP Case=Nom 2 nsubj
    2 ran run VERB VBD Tense=Past 0 root
    3 in inside ADP IN Typo=Yes 5 case
    4 side _ X IN _ 3 goeswith
    5 barns barn NOUN NNS Number=Plur 2 obl
""")


@pytest.fixture(scope="module")
def english():
    return elmolex.load("en")


def drafted(model, text, **options):
    (sentence,) = sentences_of(model.parse(text, input="conllu", **options).to_conllu())
    return sentence.words


def test_a_blank_is_a_value_only_where_another_word_has_the_column():
    full, bare = (one.words for one in sentences_of(FULL + ONLY_UPOS))
    assert annotated(full, "feats") == [True] * 3
    assert annotated(bare, "feats") == annotated(bare, "xpos") == [False] * 3
    full[1].upos = "_"
    assert annotated(full, "feats") == [True, False, True]


def test_a_draft_fills_the_columns_that_a_sentence_lacks(english):
    words = drafted(english, ONLY_UPOS, keep_tags=True, mark_predicted=True)
    assert [word.xpos for word in words] == ["NNS", "RB", "VBP"]
    assert words[0].feats == "Number=Plur" and words[1].feats == "_"
    assert {word.misc for word in words} == {"Predicted=LEMMA,XPOS,FEATS,HEAD,DEPREL,DEPS"}
    assert drafted(english, FULL.replace("Number=Plur", "_"), keep_tags=True)[0].feats == "_"


@pytest.mark.parametrize("keep_heads", [False, True])
def test_a_later_part_of_a_split_word_keeps_its_blank_lemma(english, keep_heads):
    words = drafted(english, SPLIT, keep_tags=True, keep_heads=keep_heads)
    assert [w.columns[:6] for w in words] == [w.columns[:6] for w in sentences_of(SPLIT)[0].words]


def test_a_split_word_is_drafted_as_ud_wants_it(english):
    arcs = conllu("1 They\n2 ran\n3 in\n4 side _ _ _ _ 3 goeswith\n5 barns")
    first, part = drafted(english, arcs, keep_heads=True)[2:4]
    assert (part.lemma, part.upos, part.feats) == ("_", "X", "_") and "Typo=Yes" in first.feats


def test_show_marks_lost_features_and_not_missing_ones():
    def differences(text):
        (drawing,) = drawings_of_both(sentences_of(FULL), sentences_of(text))
        return [node.differences for node in drawing.gold]

    lost = FULL.replace("Number=Plur", "_")
    assert differences(lost) == [{"FEATS": "Number=Plur"}, {}, {}]
    assert differences(lost.replace("Tense=Pres", "_")) == [{}, {}, {}]


def test_udpipe_is_not_taught_a_gap_as_a_tag():
    full, guessed = with_gaps_guessed(sentences_of(FULL + ONLY_UPOS))
    assert [w.columns[4:6] for w in guessed.words] == [w.columns[4:6] for w in full.words]


def test_predicted_cells_are_not_annotation(tmp_path, caplog):
    path = write(tmp_path / "a", MARKED + FULL)
    words = read_training(path, "utf-8")[0].words
    assert words[0].columns[2:8] == ("duck", "NOUN", "NNS", "_", "_", "_")
    assert annotated(words, "feats") == [False, True, True]
    assert "3 cells are marked Predicted" in caplog.text
    assert [one.line for one in read_dev(path, "utf-8")] == [5]


def test_marks_matter_in_gold_and_not_in_a_prediction(tmp_path):
    marked, full = write(tmp_path / "marked", MARKED), write(tmp_path / "full", FULL)
    assert read_trees(marked)[0].words[0].head == "3"
    assert set(Evaluation(full, marked).f1().values()) == {100}
    with pytest.raises(ElmolexError, match="line 1: an arc is marked Predicted"):
        Evaluation(marked, full)
    tags = Evaluation(write(marked, MARKED.replace(",HEAD,DEPREL", "")), full)
    assert tags.f1()["LAS"] == 100 > tags.f1()["UFeats"]
    assert any("1 of 3 gold words lack FEATS" in note for note in caveats(tags.alignment()))


def test_a_repeated_sentence_id_gets_one_warning(tmp_path, caplog):
    read_training(write(tmp_path / "a", f"# sent_id = s\n{FULL}" * 3), "utf-8")
    (warning,) = caplog.messages
    assert "line 7: sentence s: its sent_id is also that of line 2 (2 repeated" in warning
