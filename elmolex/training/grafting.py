"""New training sentences from old: a phrase gives way to another that has the same role.

A small treebank is soon learnt by heart. Grafting keeps each sentence's grammar and changes its
words, so the network has to learn the former.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from elmolex.corpus.sentence import Row
from elmolex.network.batch import Example

_CONTENT = {"NOUN", "PROPN", "ADJ", "VERB", "NUM", "ADV"}
_LONGEST_PHRASE = 12


class _Phrase(NamedTuple):
    """A word and all that depends on it, as an unbroken stretch of `words`."""

    words: list[Row]
    start: int
    top: int
    end: int


class Grafter:
    def __init__(self, examples: Sequence[Example], rate: float) -> None:
        """`rate` is the chance that a phrase is replaced."""
        self._rate = rate
        alike: dict[object, list[_Phrase]] = defaultdict(list)
        self._sites: list[tuple[Example, list[tuple[_Phrase, list[_Phrase]]]]] = []
        for example in examples:
            # The lexicon stands for the language, where several are mixed.
            phrases = _phrases(example.words) if rate else []
            sites = [(phrase, alike[example.lexicon, _role(phrase)]) for phrase in phrases]
            for phrase, others in sites:
                others.append(phrase)
            self._sites.append((example, sites))

    def examples(self, generator: random.Random) -> list[Example]:
        grafted = []
        for example, sites in self._sites:
            grafts: list[tuple[_Phrase, _Phrase]] = []
            for old, alike in sites:
                free = not grafts or old.start >= grafts[-1][0].end
                if free and generator.random() < self._rate:
                    grafts.append((old, generator.choice(alike)))
            words = _grafted(example.words, grafts) if grafts else example.words
            grafted.append(Example(words, example.lexicon))
        return grafted


def _phrases(words: list[Row]) -> list[_Phrase]:
    """From left to right, the outer before the inner."""
    first, last, sizes = list(range(len(words))), list(range(len(words))), [0] * len(words)
    for index in range(len(words)):
        above = index
        while above >= 0:
            first[above], last[above] = min(first[above], index), max(last[above], index)
            sizes[above] += 1
            above = int(words[above].head) - 1
    found = [
        _Phrase(words, first[top], top, last[top] + 1)
        for top, word in enumerate(words)
        if word.head != "0"
        and word.upos in _CONTENT
        and last[top] + 1 - first[top] == sizes[top] <= _LONGEST_PHRASE
    ]
    return sorted(found, key=lambda phrase: (phrase.start, -phrase.end))


def _role(phrase: _Phrase) -> tuple[object, ...]:
    word = phrase.words[phrase.top]
    head = int(word.head) - 1
    opening = phrase.words[phrase.start]
    marker = opening.form.lower() if opening.deprel in ("case", "mark", "cc", "punct") else ""
    return word.deprel, word.upos, word.feats, phrase.words[head].upos, head < phrase.top, marker


def _grafted(words: list[Row], grafts: list[tuple[_Phrase, _Phrase]]) -> list[Row]:
    places: dict[int | str, int] = {"0": 0}
    # Each word, with its new head or else the id of its head in the old sentence.
    laid: list[tuple[Row, int | str]] = []
    done = 0
    for old, new in [*grafts, (_Phrase(words, len(words), 0, 0), _Phrase([], 0, 0, 0))]:
        for word in words[done : old.start]:
            laid.append((word, word.head))
            places[word.id] = len(laid)
        shift = len(laid) - new.start
        for index, word in enumerate(new.words[new.start : new.end], new.start):
            laid.append((word, words[old.top].head if index == new.top else int(word.head) + shift))
        done = old.end
    return [
        Row(str(n), w.form, w.lemma, w.upos, w.xpos, w.feats, str(places.get(head, head)), w.deprel)
        for n, (w, head) in enumerate(laid, 1)
    ]
