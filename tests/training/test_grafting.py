import random

import pytest

from elmolex.corpus.checks import check_tree
from elmolex.corpus.lexicon import Lexicon
from elmolex.corpus.sentence import Sentence
from elmolex.network.batch import Example
from elmolex.training.grafting import Grafter
from tests.network.builders import examples
from tests.support import conllu, sentences_of


def arcs(words):
    return {
        (word.form, word.deprel, words[int(word.head) - 1].upos, int(word.head) < int(word.id))
        for word in words
        if word.head != "0"
    }


@pytest.mark.parametrize("seed", range(5))
def test_grafted_sentences_are_new_trees_made_of_known_arcs(seed):
    originals = examples("train")
    known = set().union(*(arcs(example.words) for example in originals))
    grafted = Grafter(originals, 0.5).examples(random.Random(seed))
    for example in grafted:
        check_tree(Sentence(example.words))
        assert arcs(example.words) <= known
    changed = sum(arcs(a.words) != arcs(b.words) for a, b in zip(originals, grafted, strict=True))
    assert changed > len(originals) / 4 and originals == examples("train")


def test_phrases_move_whole_and_only_within_a_language():
    text = conllu("1 the _ DET _ _ 2 det\n2 otter _ NOUN _ _ 3 nsubj\n3 swims _ VERB _ _ 0 root")
    text += conllu("1 salt _ NOUN _ _ 2 nsubj\n2 stings _ VERB _ _ 0 root")

    def texts(*lexicons):
        pair = [Example(s.words, one) for s, one in zip(sentences_of(text), lexicons, strict=True)]
        made = (e for seed in range(20) for e in Grafter(pair, 0.9).examples(random.Random(seed)))
        return {" ".join(word.form for word in example.words) for example in made}

    assert texts(Lexicon(), Lexicon()) == {"the otter swims", "salt stings"}
    assert texts(*[Lexicon()] * 2) == {
        f"{subject} {verb}" for subject in ("the otter", "salt") for verb in ("swims", "stings")
    }
