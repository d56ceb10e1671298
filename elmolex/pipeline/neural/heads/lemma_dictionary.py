"""What a model keeps of its training set's lemmas, beside the rules that its network scores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from elmolex.formats.lemma_rules import edits_of, has_lemma, placeholder_lemma
from elmolex.formats.private import is_locator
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


def grouped(entries: Iterable[Entry]) -> Dictionary:
    found: Dictionary = {}
    for form, upos, lemma in entries:
        found[form, upos] = (*found.get((form, upos), ()), lemma)
    return found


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
    styles = {*state.by_style, *(one.style for one in examples)}
    for style in sorted(styles) if any(styles) else ():
        entries = (entry for one in gold if one.style == style for entry in _entries(one, False))
        own = grouped(state.by_style.get(style, ())) | _usual(entries)
        state.by_style[style] = _flat({k: one for k, one in own.items() if usual.get(k) != one})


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
