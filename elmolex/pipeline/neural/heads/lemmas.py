"""Lemmas: from the training set, from the lexicon, or by the edit rule that scores best."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from elmolex.formats.lemma_rules import apply_rule, find_rule, has_lemma, placeholder_lemma
from elmolex.formats.private import is_locator, is_private
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Array, Batch, Example, integers
from elmolex.pipeline.neural.ensemble import Scores, best_of
from elmolex.pipeline.neural.heads.tags import TagHead
from elmolex.pipeline.neural.parts import Head, Request, Setup, register_head
from elmolex.pipeline.neural.vocabulary import tidy_entries
from elmolex.store.network import Entry, LemmaState
from elmolex.store.network_settings import TagHeadSettings

_RULES_TRIED = 8
# What is added to a rule's log-probability if its lemma is known.
_IN_LEXICON, _IN_TRAINING = 4.0, 2.0


@register_head("lemmas")
class LemmaHead(TagHead):
    """Rules are scored only on request, as the dictionary has most words."""

    metric, turn, most_classes = "lemma rules", 1, 2000
    sample_query = {"words": integers([0, 1])}

    def __init__(self, name: str, settings: TagHeadSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        state = setup.state.lemmas
        if setup.examples:
            _learn(state, setup.examples)
        self.has_learnt = bool(state.dictionary or state.taught)
        self.dictionary = _by_form_and_upos(state.dictionary)
        self.lemmas = {(upos, lemma) for _, upos, lemma in state.dictionary}
        self.by_style = _by_style_form_and_upos(state)

    @classmethod
    def build(cls, name: str, settings: object, setup: Setup) -> Sequence[Head]:
        """It has the settings of the tags' heads."""
        return [cls("lemma", tags, setup)] if (tags := setup.settings.heads.tags) else []

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        """The edit that corrects a typo is no rule of the language, nor is that of an address."""
        return [has_lemma(w) and not (_is_typo(w) or is_locator(w.form)) for w in words]

    def class_of(self, word: Row) -> str:
        return find_rule(word.form, word.lemma)

    def _pieces_of(self, tag: str) -> list[str]:
        return [f"{place} {edit}" for place, edit in enumerate(tag.split("\t"))]

    def _best(self, batch: Batch, scores: Scores) -> Array:
        return scores.follow_up(words=np.arange(len(batch.words))).argmax(1)

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        """The words must already have their UPOS. A network that has seen no lemma writes `_`."""
        known, unknown = self.dictionary.get, "" if self.has_learnt else "_"
        # An entry has the UPOS `_` if its word had none in training.
        lemmas = [known((w.form, w.upos)) or known((w.form, "_"), unknown) for w in batch.words]
        if self.by_style:
            keys = ((one.style, w.form, w.upos) for one in batch.examples for w in one.words)
            lemmas = list(map(self.by_style.get, keys, lemmas))
        if unseen := [place for place, lemma in enumerate(lemmas) if not lemma]:
            lexicons = [example.lexicon for example in batch.examples for _ in example.words]
            table = scores.follow_up(words=integers(unseen))
            rules = best_of(table, _RULES_TRIED)
            values = np.take_along_axis(table, rules, 1)
            for place, *ranked in zip(unseen, rules.tolist(), values.tolist(), strict=True):
                lemmas[place] = self._guess(batch.words[place], lexicons[place], *ranked)
        for word, lemma in zip(batch.words, lemmas, strict=True):
            word.lemma = lemma

    def _guess(self, word: Row, lexicon: Lexicon, rules: list[int], scores: list[float]) -> str:
        # Some treebanks give all numbers one lemma, by a rule of its own.
        is_number = is_private(word.form) and not word.form[-1].isalpha()
        if is_locator(word.form) or (is_number and not self.classes[rules[0]].startswith("=")):
            return word.form
        listed = [lemma for upos, lemma in lexicon.lemmas(word.form) if upos == word.upos]
        most_gain = _IN_TRAINING + _IN_LEXICON * bool(listed)
        best, best_score = word.form, -float("inf")
        for rule, score in zip(rules, scores, strict=True):
            if score + most_gain <= best_score:
                break
            if lemma := apply_rule(self.classes[rule], word.form):
                score += _IN_LEXICON * (lemma in listed)
                score += _IN_TRAINING * ((word.upos, lemma) in self.lemmas)
                if score > best_score:
                    best, best_score = lemma, score
        if (word.upos, best) in self.lemmas or best in listed:
            return best
        # An irregular form of a lemma that the treebank has.
        return next((lemma for lemma in listed if (word.upos, lemma) in self.lemmas), best)


def _is_typo(word: Row) -> bool:
    return "Typo=Yes" in word.feats


def _entries(example: Example, known: set[str]) -> list[Entry]:
    """A typo's lemma is left out if its form is a `known` word, or only the start of a word."""
    if not example.is_gold:
        return []
    broken = {word.head for word in example.words if word.deprel == "goeswith"}
    return [
        (word.form, word.upos, word.lemma)
        for word in example.words
        if has_lemma(word) and not (_is_typo(word) and (word.form in known or word.id in broken))
        if not (is_private(word.form) or is_private(word.lemma))
    ]


def _by_form_and_upos(entries: list[Entry]) -> dict[tuple[str, str], str]:
    return {(form, upos): lemma for form, upos, lemma in reversed(entries)}


def _by_style_form_and_upos(state: LemmaState) -> dict[tuple[str, str, str], str]:
    styles = state.by_style.items()
    return {(style, form, upos): lemma for style, own in styles for form, upos, lemma in own}


def _learn(state: LemmaState, examples: Sequence[Example]) -> None:
    state.taught |= any(has_lemma(w) for one in examples if not one.is_gold for w in one.words)
    old = _real(state.dictionary)
    known = {form for form, _, _ in old}
    counts = Counter(entry for one in examples for entry in _entries(one, known))
    state.dictionary = tidy_entries([entry for entry, _ in counts.most_common()] + old)
    if state.by_style or any(example.style for example in examples):
        found, usual = _by_style_form_and_upos(state), _by_form_and_upos(state.dictionary)
        styled = Counter((one.style, entry) for one in examples for entry in _entries(one, known))
        for (style, (form, upos, lemma)), _ in reversed(styled.most_common()):
            found[style, form, upos] = lemma
        state.by_style = {}
        for (style, form, upos), lemma in sorted(found.items()):
            if usual.get((form, upos)) != lemma:
                state.by_style.setdefault(style, []).append((form, upos, lemma))


def _real(entries: list[Entry]) -> list[Entry]:
    """What a dictionary passes on to further training: no `_`, and no placeholders.

    A multilingual model is known by having nothing but placeholders.
    """
    if all(lemma == placeholder_lemma(form, upos) for form, upos, lemma in entries):
        return []
    return [entry for entry in entries if entry[2] != "_"]
