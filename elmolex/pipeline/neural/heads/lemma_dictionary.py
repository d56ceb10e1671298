"""What a model keeps of its training set's lemmas, beside the rules that its network scores."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from elmolex.formats.lemma_rules import edits_of, has_lemma, placeholder_lemma
from elmolex.formats.private import is_locator, is_private
from elmolex.formats.sentence import Row
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.vocabulary import tidy_entries
from elmolex.store.network import Entry, LemmaState

Dictionary = dict[tuple[str, str], tuple[str, ...]]
"""The lemmas of a form with a UPOS, the commonest first."""
_FEWEST_USES, _LEAST_SHARE = 2, 0.02
"""Of a second lemma. A rarer one is taken for a slip."""
_FEWEST_TYPOS = 3
"""A rarer typo is often an ordinary word elsewhere."""
_OTHER_APOSTROPHE = str.maketrans("'’", "’'")


def grouped(entries: Iterable[Entry]) -> Dictionary:
    found: Dictionary = {}
    for form, upos, lemma in entries:
        found[form, upos] = (*found.get((form, upos), ()), lemma)
    return found


def with_both_apostrophes(dictionary: Dictionary) -> Dictionary:
    """A treebank that has both seldom has each contraction in both."""
    for (form, upos), lemmas in list(dictionary.items()):
        if "'" in form or "’" in form:
            other = form.translate(_OTHER_APOSTROPHE), upos
            shared = (lemma for lemma in lemmas if lemma.isalpha())
            if found := tuple(dict.fromkeys((*dictionary.get(other, ()), *shared))):
                dictionary[other] = found
    return dictionary


def teaches_a_rule(word: Row) -> bool:
    """What mends a typo or spells out an abbreviation is no rule, nor is an address's lemma."""
    is_spelt_out = "Abbr=Yes" in word.feats and len(word.lemma) > len(word.form)
    return has_lemma(word) and not (_is_typo(word) or is_spelt_out or is_locator(word.form))


def learn_lemmas(state: LemmaState, examples: Sequence[Example]) -> None:
    """A form that the examples have takes its lemmas from them alone."""
    pairs = {(w.form, w.lemma) for one in examples for w in one.words if teaches_a_rule(w)}
    state.edits = sorted(edits_of(pairs).union(state.edits or ()))
    state.taught |= any(has_lemma(w) for one in examples if not one.is_gold for w in one.words)
    gold, old = [one for one in examples if one.is_gold], grouped(_real(state.dictionary))
    new = _usual(entry for one in gold for entry in _entries(one, typos=False))
    typos = Counter(entry for one in gold for entry in _entries(one, typos=True))
    usual = _usual(one for one in typos.elements() if typos[one] >= _FEWEST_TYPOS) | old | new
    state.dictionary = _flat(usual)
    cues = Counter(
        _cue_key(word, word.lemma, cue)
        for one in gold
        for word in one.words
        if len(lemmas := usual.get((word.form, word.upos), ())) > 1 and word.lemma in lemmas
        for cue in _cues(word, one)
        if not (is_private(word.form) or is_private(word.lemma))
    )
    state.cues = dict(sorted((cues + Counter(state.cues)).items()))
    styles = {*state.by_style, *(one.style for one in examples)}
    for style in sorted(styles) if any(styles) else ():
        entries = (entry for one in gold if one.style == style for entry in _entries(one, False))
        own = grouped(state.by_style.get(style, ())) | _usual(entries)
        state.by_style[style] = _flat({k: one for k, one in own.items() if usual.get(k) != one})


class Cues:
    """How a word's features and its place in the tree bear on which of its lemmas it has."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts

    def scores(self, word: Row, example: Example, lemmas: Sequence[str]) -> dict[str, float]:
        """By naive Bayes. Where nothing was counted, the commonest lemma is a little ahead."""
        found, prior = {}, self._shares(word, lemmas, "", dict.fromkeys(lemmas, 1 / len(lemmas)))
        given = [self._shares(word, lemmas, cue, prior) for cue in _cues(word, example)[1:]]
        for lemma in lemmas:
            found[lemma] = sum(math.log(one[lemma] / prior[lemma]) for one in given)
        found[lemmas[0]] += 0.5
        return found

    def _shares(
        self, word: Row, lemmas: Sequence[str], cue: str, prior: Mapping[str, float]
    ) -> dict[str, float]:
        counts = {one: self._counts.get(_cue_key(word, one, cue), 0) + prior[one] for one in lemmas}
        return {lemma: count / sum(counts.values()) for lemma, count in counts.items()}


def _cues(word: Row, example: Example) -> tuple[str, ...]:
    """The first is that of every word."""
    place = int(word.head) if word.head.isdecimal() else 0
    head = example.words[place - 1] if 0 < place <= len(example.words) else None
    return "", word.feats, f"{word.deprel} {head.upos} {head.feats}" if head else f"{word.deprel} "


def _cue_key(word: Row, lemma: str, cue: str) -> str:
    return "\t".join((word.form.replace("’", "'"), word.upos, lemma, cue))


def _is_typo(word: Row) -> bool:
    return "Typo=Yes" in word.feats


def _entries(example: Example, typos: bool) -> Iterator[Entry]:
    """The typos, or else the other words. The start of a broken word does not show its lemma."""
    broken = {word.head for word in example.words if typos and word.deprel == "goeswith"}
    for word in example.words:
        if has_lemma(word) and _is_typo(word) == typos and word.id not in broken:
            yield word.form, word.upos, word.lemma


def _usual(entries: Iterable[Entry]) -> Dictionary:
    counts, found = Counter(entries), dict[tuple[str, str], list[Entry]]()
    for entry, count in counts.most_common():
        kept = found.setdefault(entry[:2], [])
        if not kept or count >= max(_FEWEST_USES, _LEAST_SHARE * counts[kept[0]]):
            kept.append(entry)
    return {key: tuple(lemma for *_, lemma in kept) for key, kept in found.items()}


def _flat(dictionary: Dictionary) -> list[Entry]:
    return tidy_entries([(*key, lemma) for key, lemmas in dictionary.items() for lemma in lemmas])


def _real(entries: list[Entry]) -> list[Entry]:
    """What a dictionary passes on to further training: no `_`, and no placeholders.

    A multilingual model is known by having nothing but placeholders.
    """
    if all(lemma == placeholder_lemma(form, upos) for form, upos, lemma in entries):
        return []
    return [entry for entry in entries if entry[2] != "_"]
