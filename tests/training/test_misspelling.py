from copy import deepcopy
from dataclasses import replace
from random import Random

from elmolex.formats.conllu import read_conllu
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.training.misspelling import with_misspellings
from elmolex.training.multilingual import language_neutral
from tests.support import SPANISH


def test_misspelling_changes_a_letter_and_its_placeholder_but_no_other_annotation():
    sentences = map(language_neutral, read_conllu(SPANISH["train"]))
    examples = [Example(sentence.words, Lexicon()) for sentence in sentences]
    before = deepcopy([one.words for one in examples])
    varied = with_misspellings(examples, 0.5, Random(1))
    assert [one.words for one in examples] == before
    changed = sum(new.words != old for new, old in zip(varied, before, strict=True))
    assert 0.3 < changed / len(examples) < 0.7
    for example, words in zip(varied, before, strict=True):
        for new, old in zip(example.words, words, strict=True):
            assert replace(new, form=old.form, lemma=old.lemma) == old
            assert new.form[0] == old.form[0] and abs(len(new.form) - len(old.form)) <= 1
            assert new.lemma.lower() == new.form.lower()
            assert new == old or old.form.isalpha()
