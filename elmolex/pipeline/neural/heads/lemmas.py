"""Lemmas: the context chooses among those of the training set, the lexicon and the edit rules."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from elmolex.formats.lemma_rules import Edits, apply_rule, find_rule
from elmolex.formats.private import is_locator, is_private
from elmolex.formats.sentence import Row
from elmolex.lexicon.lemma_list import LemmaList
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Array, Batch, Example, integers
from elmolex.pipeline.neural.ensemble import Scores, best_of
from elmolex.pipeline.neural.heads.lemma_dictionary import (
    Cues,
    grouped,
    learn_lemmas,
    teaches_a_rule,
    with_both_apostrophes,
)
from elmolex.pipeline.neural.heads.tags import TagHead
from elmolex.pipeline.neural.parts import Head, Request, Setup, register_head
from elmolex.store.network_settings import TagHeadSettings

_RULES_TRIED = 16
_LEAST_LIKELY = -6.0
"""The score, below that of the best rule, which a lemma has if it is given for the very form."""
# What is added to a rule's log-probability, by what is known of its lemma.
_KNOWN, _KNOWN_TWICE, _FOR_THE_FORM = 4.0, 6.5, 9.0


@register_head("lemmas")
class LemmaHead(TagHead):
    """Rules are scored only on request, as the dictionary has one lemma for most words."""

    metric, turn, most_classes = "lemma rules", 1, 2000
    sample_query = {"words": integers([0, 1])}

    def __init__(self, name: str, settings: TagHeadSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        state = setup.state.lemmas
        if setup.examples:
            learn_lemmas(state, setup.examples)
        self.has_learnt = bool(state.dictionary or state.taught)
        self.dictionary = with_both_apostrophes(grouped(state.dictionary))
        self.by_style = {style: grouped(own) for style, own in state.by_style.items()}
        self._lemmas = {(upos, lemma) for _, upos, lemma in state.dictionary}
        self._cues = Cues(state.cues)
        self._list = LemmaList(state.listed)
        self._edits = None if state.edits is None else Edits(state.edits)

    @classmethod
    def build(cls, name: str, settings: object, setup: Setup) -> Sequence[Head]:
        """It has the settings of the tags' heads."""
        return [cls("lemma", tags, setup)] if (tags := setup.settings.heads.tags) else []

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return list(map(teaches_a_rule, words))

    def class_of(self, word: Row) -> str:
        return find_rule(word.form, word.lemma)

    def _pieces_of(self, tag: str) -> list[str]:
        return [f"{place} {edit}" for place, edit in enumerate(tag.split("\t"))]

    def _best(self, batch: Batch, scores: Scores) -> Array:
        return scores.follow_up(words=np.arange(len(batch.words))).argmax(1)

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        """The words must already have their UPOS. A network that has seen no lemma writes `_`."""
        if not (undecided := list(self._look_up(batch))):
            return
        table = scores.follow_up(words=integers(place for place, *_ in undecided))
        table = table - table.max(1, keepdims=True)
        ranked = best_of(table, _RULES_TRIED).tolist()
        for (place, seen, example), row, rules in zip(undecided, table, ranked, strict=True):
            word = batch.words[place]
            if seen:
                given, hints = self._scored(word, seen, row), self._cues.scores(word, example, seen)
                word.lemma = max(seen, key=lambda lemma: given[lemma] + hints[lemma])
            else:
                word.lemma = self._guess(word, example.lexicon, row, rules)

    def _look_up(self, batch: Batch) -> Iterator[tuple[int, Sequence[str], Example]]:
        """Write the lemmas that are sure, and yield the other words' places and choices."""
        known, unknown = self.dictionary.get, () if self.has_learnt else ("_",)
        start = 0
        for example in batch.examples:
            own = self.by_style.get(example.style, self.dictionary).get
            for place, word in enumerate(example.words, start):
                key = word.form, word.upos
                # An entry has the UPOS `_` if its word had none in training.
                seen = own(key) or known(key) or known((word.form, "_"), unknown)
                if len(seen) == 1:
                    word.lemma = seen[0]
                else:
                    yield place, seen, example
            start += len(example.words)

    def _scored(self, word: Row, lemmas: Collection[str], row: Array) -> dict[str, float]:
        numbers = self.vocabulary.numbers(find_rule(word.form, lemma) for lemma in lemmas)
        scores = (row[number - 1] if number else _LEAST_LIKELY for number in numbers)
        return {one: max(score, _LEAST_LIKELY) for one, score in zip(lemmas, scores, strict=True)}

    def _guess(self, word: Row, lexicon: Lexicon, row: Array, rules: list[int]) -> str:
        # Some treebanks give all numbers one lemma, by a rule of its own.
        is_number = is_private(word.form) and not word.form[-1].isalpha()
        if is_locator(word.form) or (is_number and not self.classes[rules[0]].startswith("=")):
            return word.form
        listed = [lemma for upos, lemma in lexicon.lemmas(word.form) if upos == word.upos]
        listed += self._list.of_irregular(word.form, word.upos)
        best, most = word.form, -float("inf")
        for lemma, score in self._scored(word, listed, row).items():
            if (score := score + _FOR_THE_FORM + self._gain(lemma, word.upos)) > most:
                best, most = lemma, score
        for rule in rules:
            if row[rule] + _KNOWN_TWICE <= most:
                break
            made = apply_rule(text := self.classes[rule], word.form)
            score = row[rule] + self._gain(made, word.upos) if made else most
            if made and score > most and (not self._edits or self._edits.allow(text, word.form)):
                best, most = made, score
        return best

    def _gain(self, lemma: str, upos: str) -> float:
        sources = ((upos, lemma) in self._lemmas) + self._list.has(lemma, upos)
        return (0, _KNOWN, _KNOWN_TWICE)[sources]
