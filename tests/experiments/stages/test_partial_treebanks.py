import logging
import re

import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.experiments.stages.data import CheckTreebank
from elmolex.experiments.stages.networks import Tagger
from elmolex.formats.checks import read_trees
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.folds import split_fold
from elmolex.formats.partial import hold_out, read_dev, read_training, with_gaps_guessed
from elmolex.segmentation.udpipe_training import train_udpipe
from elmolex.training.history import History
from tests.support import SPANISH, conllu, run_in_process, sentences_of, write
from tests.trees import assert_tree, blanked

GOOD = conllu("1 Ducks duck NOUN _ _ 2 nsubj\n2 dive dive VERB _ _ 0 root")


def half_done(path):
    """The sample, with cells blanked in all but the first sentences, and one that has none."""
    sentences = list(read_conllu(SPANISH["train"]))[:14]
    blanked(sentences[5:], "head", "deprel", "upos", "lemma", share=0.7)
    write_conllu(path, [*sentences, sentences[0].without_annotation()])
    return path


def trained(folder, system, path):
    data = {"xx_mine": {"train": str(path)}}
    run = run_in_process(folder, systems=[system], treebanks=["xx_mine"], data=data).run
    return elmolex.load(folder / run / "models" / system / "xx_mine")


@pytest.mark.parametrize("system", ["fast", "udpipe", "paper"])
def test_a_system_trains_on_a_half_done_file_and_predicts_every_cell(tmp_path, system):
    model = trained(tmp_path, system, half_done(tmp_path / "mine.conllu"))
    for sentence in sentences_of(
        model.parse(SPANISH["dev"].read_text(), input="conllu").to_conllu()
    ):
        assert_tree(sentence)
        assert all(word.lemma != "_" for word in sentence.words)


def test_a_system_that_needs_whole_trees_says_so(tmp_path):
    path = write(tmp_path / "mine.conllu", GOOD.replace("2\tnsubj", "_\t_") * 20)
    with pytest.raises(ElmolexError, match="no sentence has a HEAD for every word.*system fast"):
        trained(tmp_path, "udpipe", path)


def test_what_is_missing_is_counted(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    text = GOOD + conllu("1 Ducks _ _ _ _ _ nsubj\n2 dive _ VERB _ _ _ root")
    sentences = read_training(write(tmp_path / "a", text), "utf-8")
    assert (
        "of 4 words, 1 lack HEAD, 1 lack UPOS, 2 lack LEMMA; 1 of 2 trees are whole" in caplog.text
    )
    assert sentences[1].words[1].head == "0"


def test_a_file_with_no_arc_is_refused(tmp_path):
    path = write(tmp_path / "a", conllu("1 Ducks\n2 dive"))
    stage = CheckTreebank(train=[path], dev=[], encoding="utf-8", seed=1)
    with pytest.raises(ElmolexError, match="line 1: HEAD is missing"):
        stage.execute(tmp_path / "out", 1)


def test_all_faults_are_listed_up_to_a_limit(tmp_path):
    edits = [("NOUN", "NUON"), ("\tduck", ""), ("2\tnsubj", "7\tNsubj"), ("2\tdive", "3\tdive")]
    text = "".join(GOOD.replace(*edit) for edit in edits) + GOOD
    with pytest.raises(ElmolexError) as raised:
        read_training(write(tmp_path / "a", text), "utf-8")
    assert re.findall(r"line (\d+)", str(raised.value)) == ["1", "4", "7", "7", "11"]
    with pytest.raises(ElmolexError, match="5 more faults") as raised:
        read_training(write(tmp_path / "a", text * 5), "utf-8")
    assert str(raised.value).count("line") == 20


@pytest.mark.parametrize("relation", ["comp:aux@tense", "comp:obj/m", "comp:obl$utt", "mod@x@y"])
def test_sud_relations_and_spacys_root_are_learnt(tmp_path, relation):
    text = GOOD.replace("nsubj", relation).replace("root", "ROOT")
    (sentence,) = read_training(write(tmp_path / "a", text), "utf-8")
    assert [word.deprel for word in sentence.words] == [relation, "ROOT"]


def test_only_whole_trees_are_scored(tmp_path, caplog):
    partial = GOOD.replace("2\tnsubj", "_\t_")
    path = write(tmp_path / "a", GOOD + partial + GOOD.replace("NOUN", "_"))
    assert [one.line for one in read_dev(path, "utf-8")] == [1] and "1 of its 3" in caplog.text
    with pytest.raises(ElmolexError, match="line 4: HEAD is missing"):
        read_trees(path)
    with pytest.raises(ElmolexError, match="only whole trees can be scored"):
        read_dev(write(path, partial), "utf-8")


def test_the_held_out_tenth_is_of_the_whole_trees():
    whole = list(read_conllu(SPANISH["train"]))
    assert hold_out(whole, 1) == split_fold(whole, 0, 10, 1)
    partial = sentences_of(GOOD.replace("2\tnsubj", "_\t_") * 50)
    rest, held_out = hold_out(whole + partial, 1)
    assert held_out == hold_out(whole, 1)[1] and rest[-50:] == partial


def test_udpipe_is_given_a_guess_for_a_missing_lemma_unless_all_are_missing():
    bare = conllu("1 Ducks _ NOUN\n2 swam _ VERB")
    guessed = with_gaps_guessed(sentences_of(GOOD + bare))[1]
    assert [word.lemma for word in guessed.words] == ["duck", "swam"]
    assert with_gaps_guessed(sentences_of(bare)) == sentences_of(bare)


def test_training_needs_no_dev_sentence_and_then_gives_no_dev_figure(tmp_path):
    sentences = list(read_conllu(SPANISH["train"]))[:5]
    write_conllu(tmp_path / "train.conllu", sentences)
    write(tmp_path / "dev.conllu", "")
    recipe = {
        "features": {"word": {"size": 4}},
        "encoder": {"layers": 1, "size": 4},
        "heads": {"tags": {"size": 4}},
        "training": {"max_epochs": 1000},
    }
    Tagger(corpora=[{"folder": tmp_path}], recipe=recipe, seed=1).execute(tmp_path / "out", 1)
    history = History.load(tmp_path / "out")
    assert history.best_epoch == len(history.epochs) == 80 and not history.best_dev
    assert (tmp_path / "out/dev.conllu").read_text() == ""
    options = {"tokenizer": {"epochs": 1}, "tagger": {"iterations": 1}, "parser": {"iterations": 1}}
    assert train_udpipe(sentences, [], options, {})
