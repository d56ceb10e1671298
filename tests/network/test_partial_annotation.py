import random

import numpy as np
import pytest
import torch

from elmolex.formats.conllu import read_conllu
from elmolex.formats.sentence import Row, Sentence
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.keep import Keep
from elmolex.pipeline.neural.batch import Example
from elmolex.training.batching import annotated_for
from elmolex.training.loop import train
from elmolex.training.multilingual import language_neutral
from elmolex.training.rehearsal import note_blank_styles, rehearse
from elmolex.training.settings import TrainingSettings
from tests.network import builders
from tests.network.test_decoding import all_trees
from tests.network.test_ud_rules import network_with_rules, parsed
from tests.support import SPANISH, conllu, sentences_of
from tests.trees import assert_tree, blanked

COLUMNS = ("head", "deprel", "upos", "lemma")


def spanish(split="dev"):
    return list(read_conllu(SPANISH[split]))


def as_examples(sentences):
    return [Example(one.words, Lexicon()) for one in sentences]


def half_done(generator, size):
    """Some of the heads and relations of a random tree, and the trees that hold them."""
    tree, words = generator.choice(all_trees(size)), []
    for number, head in enumerate(tree, 1):
        relation = generator.choice(["det", "obj", "mod@new"]) if head else "root"
        words.append(word := Row(str(number), generator.choice(["la", "casa", "de", "ve", "."])))
        word.head = generator.choice([str(head), "_", "_"])
        word.deprel = generator.choice([relation, "_", "_"])

    def holds(word, head):
        return word.head in ("_", str(head)) and word.deprel in (
            ("_", "root") if head == 0 else ("_", "det", "obj", "mod@new")
        )

    return words, [heads for heads in all_trees(size) if all(map(holds, words, heads))]


def tree_scores(network, words):
    [(batch, scores)] = network.predictor().score([Example(words, Lexicon())])
    return batch, scores["tree"]


@torch.no_grad()
def test_keeping_heads_equals_brute_force():
    network, generator = builders.joint(), random.Random(0)
    tree = network.codec.heads["tree"]
    labels = tree.labels
    for _ in range(80):
        words, trees = half_done(generator, size := generator.randint(1, 5))
        (batch, scores), given = tree_scores(network, words), [(w.head, w.deprel) for w in words]
        table = torch.tensor(scores.values).double()
        for head in range(size + 1):
            chances = torch.tensor(
                tree.label_scores(batch, scores, np.full(size, head))
            ).log_softmax(1)
            for place, word in enumerate(words):
                if word.deprel in labels:
                    table[place, head] += chances[place, labels.index(word.deprel)]
        totals = {heads: float(table[range(size), heads].sum()) for heads in trees}
        parsed(network, [Sentence(words)], keep=Keep(heads=True))
        found = tuple(int(word.head) for word in words)
        assert totals[found] == pytest.approx(max(totals.values()), abs=1e-4)
        assert all(deprel in ("_", w.deprel) for w, (_, deprel) in zip(words, given, strict=True))


def test_the_rules_yield_to_given_arcs():
    given, sentences = (blanked(spanish(), "head", "deprel") for _ in range(2))
    for word in (w for one in (*given, *sentences) for w in one.words if w.deprel == "det"):
        word.deprel = "nsubj"
    parsed(network_with_rules(), sentences, keep=Keep(heads=True), confidence=True)
    for before, after in zip(given, sentences, strict=True):
        assert_tree(after)
        for old, new in zip(before.words, after.words, strict=True):
            assert old.head in ("_", new.head) and old.deprel in ("_", new.deprel)


@torch.no_grad()
def test_the_tree_loss_sums_over_the_trees_that_hold_the_given_heads(monkeypatch):
    monkeypatch.setattr("elmolex.network.heads.tree._TREE_SHARE", 1)
    network, generator = builders.joint(), random.Random(1)
    for _ in range(30):
        words, _ = half_done(generator, size := generator.randint(1, 5))
        for word in words:
            word.deprel = "_"
        arcs = tree_scores(network, words)[1].values
        weights = {t: float(np.exp(arcs[range(size), t].sum())) for t in all_trees(size)}
        right = [
            weight
            for tree, weight in weights.items()
            if all(word.head in ("_", str(head)) for word, head in zip(words, tree, strict=True))
        ]
        expected = -np.log(sum(right) / sum(weights.values()))
        # The words have nothing for the other heads.
        assert float(network.loss([Example(words, Lexicon())])) == pytest.approx(expected, abs=1e-3)


def test_a_network_learns_what_is_there_and_never_a_blank():
    sentences = blanked(spanish("train")[:8], *COLUMNS, share=0.3)
    data = as_examples(sentences)
    features = {"word": builders.WORD, "characters": builders.CNN, "dropout": 0}
    tree = {**builders.TREE["tree"], "whole_tree": True}
    heads = {**builders.TAG_HEADS, "tree": tree, "lemmas": True, "dropout": 0}
    network = builders.build(features, heads, randomise=False, data=data, size=24, layers=1)
    settings = TrainingSettings(max_epochs=20, min_batches=5, learning_rate=0.02)
    figures = train(network, data, data, settings, 1).best_dev
    assert len(figures) == 5 and 85 < min(figures.values()) <= max(figures.values()) < 100.01
    for sentence in parsed(network):
        assert_tree(sentence)
        assert all(word.lemma != "_" for word in sentence.words)


def test_a_column_that_no_word_has_is_left_blank_and_not_scored():
    data = as_examples(blanked(spanish(), "upos", "xpos", "feats", "lemma", share=1))
    network = builders.joint(data=data)
    network.loss(data).backward()
    assert network.evaluate(data)[1].keys() == {"LAS"}
    assert {word.columns[2:6] for one in parsed(network) for word in one.words} == {("_",) * 4}


def test_unannotated_sentences_are_left_out():
    sentences = [*spanish()[:2], spanish()[2].without_annotation()]
    data = as_examples(sentences)
    assert annotated_for(builders.joint().settings.heads, data) == data[:2]
    assert annotated_for(builders.language_model().settings.heads, data) == data
    assert annotated_for(builders.joint().settings.heads.with_added({"Entity": {}}), data) == data


@pytest.mark.parametrize("root", ["root", "ROOT"])
def test_the_root_is_called_what_the_treebank_calls_it(root):
    data = as_examples(spanish())
    for word in (word for one in data for word in one.words if word.head == "0"):
        word.deprel = root
    stored = builders.joint(data=data).state
    words = [w for one in parsed(builders.joint(state=stored, data=[])) for w in one.words]
    assert all((word.head == "0") == (word.deprel == root) for word in words)


def lemma_head(stored, sentences):
    return builders.joint(state=stored, data=as_examples(sentences)).codec.heads["lemma"]


def test_further_training_without_lemmas_keeps_those_that_the_model_had():
    model = builders.joint()
    head = lemma_head(model.state, blanked(spanish(), "lemma", share=1))
    assert head.dictionary == model.codec.heads["lemma"].dictionary
    assert head.classes == model.codec.heads["lemma"].classes


def test_a_model_rehearses_its_own_lemmas_only_where_the_new_data_has_none():
    model, bare, some = (
        builders.joint(),
        blanked(spanish(), "lemma", share=1),
        blanked(spanish(), "lemma"),
    )
    rehearse(model, as_examples(bare))
    rehearse(model, as_examples(some))
    assert some == blanked(spanish(), "lemma")
    for filled, predicted, gold in zip(bare, parsed(model), spanish(), strict=True):
        assert [word.lemma for word in filled.words] == [word.lemma for word in predicted.words]
        assert [word.head for word in filled.words] == [word.head for word in gold.words]


def test_a_typo_does_not_change_the_lemma_of_a_real_word():
    typos = conllu("""
        1 la ella DET _ Typo=Yes 2 det
        2 sobre sobremesa NOUN _ Typo=Yes 0 root
        3 mesa _ X _ _ 2 goeswith
        4 larrga largo ADJ _ Typo=Yes 2 amod
    """)
    model = builders.joint()
    old, new = model.codec.heads["lemma"], lemma_head(model.state, sentences_of(typos * 3))
    assert new.dictionary == old.dictionary | {("larrga", "ADJ"): ("largo",)}
    assert new.classes == old.classes
    assert lemma_head(model.state, sentences_of(typos)).dictionary == old.dictionary


def test_placeholder_lemmas_do_not_survive_adaptation():
    mix = as_examples(map(language_neutral, spanish("train")))
    multilingual = builders.joint(data=mix).state
    assert lemma_head(multilingual, []).dictionary["la", "DET"] == ("la",)
    assert lemma_head(multilingual, spanish()).dictionary == lemma_head(None, spanish()).dictionary


def test_sentences_with_only_a_upos_teach_nothing_of_xpos_and_feats():
    network, data = builders.joint(), as_examples(blanked(spanish(), "xpos", "feats", share=1))
    network.loss(data).backward()
    assert not builders.head_module(network, "feats").output.weight.grad.any()
    assert {"UPOS", "XPOS", "FEATS"} & network.evaluate(data)[1].keys() == {"UPOS"}
    rehearse(network, data)
    feats = [word.feats for one in parsed(network) for word in one.words]
    assert [word.feats for one in data for word in one.words] == feats


@pytest.mark.parametrize("inherits", [False, True])
def test_a_treebank_without_feats_gets_them_only_from_a_model_that_was_named(inherits):
    stored = builders.joint().state
    note_blank_styles(stored, as_examples(blanked(spanish(), "feats", share=1)), inherits)
    sentences = parsed(builders.joint(state=stored, data=[]))
    assert any(word.feats != "_" for one in sentences for word in one.words) == inherits
