from functools import cache
from itertools import product

import pytest
import torch
from udtools.validator import Validator

from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.sentence import UPOS_TAGS, Row, Sentence
from elmolex.formats.ud_rules import Rules, find_exceptions
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.stored import load_network, save_network
from elmolex.pipeline.keep import Keep
from elmolex.pipeline.neural.batch import Example
from tests.network.builders import LSTM, TREE, build, examples, head_module
from tests.support import SPANISH, conllu, sentences_of
from tests.trees import assert_tree

TWO_SUBJECTS = conllu("1 a a NOUN _ _ 3 nsubj\n2 b b NOUN _ _ 3 csubj\n3 c c VERB _ _ 0 root")


def network_with_rules(on=True, favoured="nsubj", **start):
    """With random weights, and a liking for one relation."""
    heads = {"tags": {"size": 16}, "lemmas": True, "tree": {**TREE["tree"], "ud_rules": on}}
    network = build({"characters": LSTM}, heads, **start)
    tree = network.codec.heads["tree"]
    forms = head_module(network, "tree").label_scorer.forms.bias.view(len(tree.labels), -1)
    with torch.no_grad():
        forms[tree.labels.index(favoured), -1] += 8
    return network


def parsed(network, sentences=None, **options):
    sentences = sentences or [one.without_annotation() for one in read_conllu(SPANISH["dev"])]
    network.predictor().annotate([Example(one.words, Lexicon()) for one in sentences], **options)
    return sentences


@cache
def validator():
    return Validator(lang="ud", level=3, output=None)


def errors(sentences, folder):
    """Those of the validator's that the rules are about."""
    write_conllu(path := folder / "checked.conllu", sentences)
    found = validator().validate_files([str(path)]).error_tracker
    return [one for one in found if one.testid.startswith(("too-many-", "rel-upos-", "upos-rel-"))]


def breaches(sentences, folder):
    return {one.testid for one in errors(sentences, folder)}


def test_the_tag_rules_are_the_validators(tmp_path):
    relations = "advmod aux case cc cop det expl fixed mark nmod:poss nummod punct"
    pairs = list(product(UPOS_TAGS, relations.split()))
    root = Row("1", "a", "a", "VERB", head="0", deprel="root")
    sentences = [
        Sentence([root, Row("2", "b", "b", tag, head="1", deprel=deprel)], [f"# sent_id = {place}"])
        for place, (tag, deprel) in enumerate(pairs)
    ]
    refused = {pairs[int(one.sentid)] for one in errors(sentences, tmp_path)}
    assert refused == {pair for pair in pairs if not Rules().allows(*pair, False)}


@pytest.mark.parametrize(
    ("favoured", "error"),
    [("nsubj", "too-many-subjects"), ("obj", "too-many-objects"), ("aux", "rel-upos-aux")],
)
def test_a_network_that_would_break_the_rules_keeps_them(tmp_path, favoured, error):
    free, held = (parsed(network_with_rules(on, favoured=favoured)) for on in (False, True))
    assert error in breaches(free, tmp_path)
    assert not breaches(held, tmp_path)
    for before, after in zip(free, held, strict=True):
        assert_tree(after)
        pairs = enumerate(zip(before.words, after.words, strict=True))
        assert {place for place, (a, b) in pairs if a != b} <= set(Rules().breaches(before.words))


def test_the_rules_are_stored_and_do_not_depend_on_the_batch(tmp_path):
    save_network(network := network_with_rules(), tmp_path / "n")
    loaded, bare = load_network(tmp_path / "n", None), read_conllu(SPANISH["dev"])
    assert parsed(network) == [parsed(loaded, [one.without_annotation()])[0] for one in bare]


def test_given_tags_stay_and_the_relations_suit_them(tmp_path):
    sentences = parsed(
        network_with_rules(), list(read_conllu(SPANISH["dev"])), keep=Keep(tags=True)
    )
    tags = [word.upos for one in sentences for word in one.words]
    assert tags == [word.upos for one in examples() for word in one.words]
    assert not breaches(sentences, tmp_path)


def test_a_rule_that_the_training_data_breaks_is_not_enforced(tmp_path):
    theirs = [Example(one.words, Lexicon()) for one in sentences_of(TWO_SUBJECTS * 20)]
    network = network_with_rules(data=examples("train") + theirs)
    assert breaches(parsed(network), tmp_path) == {"too-many-subjects"}
    further = network_with_rules(state=network.state, data=examples())
    assert further.codec.heads["tree"].rules.single_role("nsubj") is None


@pytest.mark.parametrize(
    ("text", "exceptions"),
    [
        (TWO_SUBJECTS, ["subject"]),
        (TWO_SUBJECTS + TWO_SUBJECTS.replace("csubj", "obj") * 150, []),
        (TWO_SUBJECTS.replace("csubj", "nsubj:outer"), []),
        (TWO_SUBJECTS.replace("\t3\t", "\t_\t"), []),
        (TWO_SUBJECTS.replace("csubj", "advmod"), ["NOUN advmod"]),
        (TWO_SUBJECTS.replace("_\t3\tcsubj", "ExtPos=ADV\t3\tadvmod"), []),
        (
            TWO_SUBJECTS.replace("3\tcsubj", "1\tfixed").replace("nsubj", "cc"),
            ["NOUN cc with fixed"],
        ),
    ],
    ids=["common", "a slip", "outer", "no heads", "tag", "ExtPos", "fixed"],
)
def test_exceptions_follow_the_treebank(text, exceptions):
    assert find_exceptions(one.words for one in sentences_of(text)) == exceptions


def test_a_name_stands_in_for_addresses_unless_training_had_some():
    assert network_with_rules().predictor().stand_in.istitle()
    web = Example([Row("1", "www.a.es", "www.a.es", "X", head="0", deprel="root")], Lexicon())
    assert network_with_rules(data=examples("train") + [web] * 10).predictor().stand_in is None
