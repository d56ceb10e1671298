"""Noun phrases, on trees that are written out and on random ones."""

import pickle
import random

import pytest

import elmolex
from elmolex.bridges.noun_phrases import Word, find_phrases
from elmolex.bridges.token_lists import Origin
from elmolex.formats.rawtext import locate_tokens
from tests.support import conllu, sentences_of

# A word is form/UPOS/head/relation, and a multiword token is form/range.
CASES = [
    ("Mr./PROPN/3/nsubj Lee/PROPN/1/flat lives/VERB/0/root in/ADP/5/case Ayr/PROPN/3/obl",
     "Mr. Lee|Ayr"),
    ("Dr./PROPN/2/nmod:desc Lee/PROPN/0/root", "Dr. Lee"),
    ("Ann/PROPN/7/nmod:poss and/CCONJ/3/cc Bo's/3-4 Bo/PROPN/1/conj 's/PART/1/case "
     "very/ADV/6/advmod old/ADJ/7/amod cat/NOUN/0/root", "Ann and Bo's very old cat"),
    ("only/ADV/3/advmod old/ADJ/3/amod cats/NOUN/0/root and/CCONJ/5/cc dogs/NOUN/3/conj "
     "that/PRON/7/nsubj bark/VERB/5/acl:relcl", "old cats|dogs|that"),
    ("there/PRON/2/expl is/VERB/0/root one/NUM/2/nsubj in/ADP/8/case spite/NOUN/4/fixed "
     "of/ADP/4/fixed the/DET/8/det rich/ADJ/2/obl", "one|the rich"),
    ("a/DET/2/det man/NOUN/0/root ,/PUNCT/4/punct wet/ADJ/2/amod", "a man"),
    ("the/DET/3/det “/PUNCT/3/punct Ark/PROPN/0/root ”/PUNCT/3/punct ./PUNCT/3/punct",
     "the “ Ark ”"),
    ("_/PUNCT/2/punct last/ADJ/4/amod _/PUNCT/4/punct night/NOUN/0/root ”/PUNCT/4/punct",
     "_ last _ night"),
    ("King/PROPN/0/root of/ADP/3/case Spain/PROPN/1/nmod Juan/PROPN/1/flat", "King of Spain Juan"),
    ("un/DET/2/det chat/NOUN/0/root très/ADV/4/advmod fier/ADJ/2/amod du/5-6 de/ADP/7/case "
     "le/DET/7/det panier/NOUN/4/obl", "un chat très fier|panier"),
    ("das/DET/5/det von/ADP/3/case uns/PRON/4/obl gemalte/ADJ/5/amod Bild/NOUN/0/root "
     "des/DET/7/det Sees/NOUN/5/nmod", "das von uns gemalte Bild|des Sees"),
    ("gelen/VERB/2/acl kızın/NOUN/3/nmod:poss kedisi/NOUN/5/obl için/ADP/3/case "
     "dua/NOUN/0/root ettik/VERB/5/compound:lvc", "kızın kedisi"),
    ("猫/NOUN/3/nmod の/ADP/1/case 名前/NOUN/0/root", "猫|名前"),
    ("北京/PROPN/2/compound 市/PART/0/root", "北京 市"),
    ("huset/NOUN/0/root mitt/PRON/1/nmod:poss", "huset mitt"),
    ("nigrum/ADJ/3/amod video/VERB/0/root canem/NOUN/2/obj", "canem"),
    ("hic/DET/3/det est/AUX/3/cop canis/NOUN/0/root", "canis"),
]  # fmt: skip


def document_of(text, language=None):
    sentences = list(locate_tokens(sentences_of(text)))
    return elmolex.Document._of(sentences, Origin(1, None, language), None)


def parsed(tree, language=None):
    lines, number = [], 0
    for form, *cells in (item.split("/") for item in tree.split()):
        if len(cells) == 1:
            lines.append(f"{cells[0]} {form}")
        else:
            lines.append(f"{(number := number + 1)} {form} _ {cells[0]} _ _ {' '.join(cells[1:])}")
    return document_of(conllu("\n".join(lines)), language)


@pytest.mark.parametrize(("tree", "expected"), CASES)
def test_the_phrases_of_a_tree(tree, expected):
    assert parsed(tree).noun_phrases() == expected.split("|")


def test_phrases_never_overlap_in_any_graph():
    rng, count = random.Random(1), 0
    relations = ["det", "amod", "flat", "nmod", "conj", "cc", "case", "punct", "obj", "cop"]
    for _ in range(2000):
        size = rng.randint(1, 9)
        cells = ('a",', ["NOUN", "ADJ"], relations, range(size))
        words = [Word(*map(rng.choice, cells)) for _ in range(size)]
        end = 0
        for phrase in find_phrases(words):
            assert end <= phrase.start <= phrase.root < phrase.end <= size
            end, count = phrase.end, count + 1
    assert count > 1000


def test_a_phrase_knows_its_words_and_place_and_follows_edits():
    model, text = elmolex.load("en"), "It rained.\r\n\r\nMy sister sold the old\r\nhouse."
    document = model.parse(text)
    *_, subject, phrase = pickle.loads(pickle.dumps(document.noun_phrases()))
    assert (subject, subject.root["deprel"], phrase.text) == ("My sister", "nsubj", "the old house")
    assert text[phrase.start : phrase.end] == "the old\r\nhouse"
    assert phrase.words == document[1][3:6] and phrase.sentence == document[1]
    document.noun_phrases()[-1].root["form"] = "barn"
    assert document[1:].noun_phrases() == ["My sister", "the old barn"]
    assert model.parse("").noun_phrases() == []
    with pytest.raises(elmolex.ElmolexError, match="need a tree"):
        model.parse(text, stop_after="tag").noun_phrases()
