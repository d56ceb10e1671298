"""What a treebank gives to a model for all languages."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from elmolex.formats.lemma_rules import placeholder_lemma
from elmolex.formats.sentence import Row, Sentence

_RUN = 5


def runs_of_sentences(sentences: Sequence[Sentence], words: int, seed: int) -> Iterator[Sentence]:
    """About `words` words. A sentence keeps its neighbours, so that its breaks are real ones."""
    runs = [sentences[start : start + _RUN] for start in range(0, len(sentences), _RUN)]
    random.Random(seed).shuffle(runs)
    for sentence in chain.from_iterable(runs):
        if words <= 0:
            return
        # UD ships a few treebanks without their text.
        if any(word.form != "_" for word in sentence.words):
            words -= len(sentence.words)
            yield sentence


def language_neutral(sentence: Sentence) -> Sentence:
    """Without the XPOS tags, lemmas, relation subtypes and DEPS, which are one language's own."""
    return replace(sentence, rows=[_neutral(r) if r.id.isdigit() else r for r in sentence.rows])


def _neutral(word: Row) -> Row:
    lemma = placeholder_lemma(word.form, word.upos)
    return replace(word, lemma=lemma, xpos="_", deprel=word.deprel.partition(":")[0], deps="_")
