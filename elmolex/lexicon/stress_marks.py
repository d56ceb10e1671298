"""Marks of stress, tone or length that a lexicon writes and ordinary text does not."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain

from elmolex.formats.normal_form import normalize
from elmolex.lexicon.lexicon import Analysis, Lexicon

_CYRILLIC_STRESS = re.compile("(?<=[аеёиіїоуыэюяєъАЕЁИІЇОУЫЭЮЯЄЪ])[\u0300\u0301]")
# The combining marks of the Latin, Greek and Cyrillic scripts, and of Hebrew and Arabic.
_MARK = "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0670]"
_MARKED_LETTER = re.compile(f"(.)({_MARK}+)")
_TIMES_RARER = 20
_LEAST_GAIN = 0.02
"""In the share of a text's words that the lexicon covers."""


def unstressed(word: str) -> str:
    """In NFC, and without the stress that dictionaries mark on Cyrillic vowels."""
    return word if word.isascii() else _CYRILLIC_STRESS.sub("", normalize("NFC", word))


def fitted_to(lexicon: Lexicon, words: Counter[str]) -> Lexicon:
    """With its forms also spelt without the marks that `words` lack, if that covers more."""
    in_lexicon = _mark_rates(lexicon.forms)
    written = {
        marked
        for marked, rate in _mark_rates(words).items()
        if rate * _TIMES_RARER >= in_lexicon.get(marked, 0)
    }
    if in_lexicon.keys() <= written:
        return lexicon
    plain = partial(_with_only, written)
    respelt = {form: new for form in lexicon.forms if (new := plain(form)) != form}
    added = set(respelt.values())
    gained = (
        count
        for word, count in words.items()
        if (word in added or word.lower() in added) and not lexicon.lookup(word)
    )
    if sum(gained) <= _LEAST_GAIN * words.total():
        return lexicon
    given = [(f, one) for f, index in lexicon.forms.items() for one in lexicon.analysis_sets[index]]
    plain_entries = (
        (new := respelt.get(form, form), Analysis.of(new, plain(one.lemma_of(form)), *one[:2]))
        for form, one in given
    )
    marked_entries = ((form, analysis) for form, analysis in given if form in respelt)
    return Lexicon.from_entries(chain(plain_entries, marked_entries))


def _mark_rates(words: Iterable[str]) -> dict[str, float]:
    """How often each letter bears each mark, per character."""
    text = unicodedata.normalize("NFD", "\n".join(words).lower())
    counts = Counter(base + mark for base, marks in _MARKED_LETTER.findall(text) for mark in marks)
    return {marked: count / len(text) for marked, count in counts.items()}


def _with_only(written: set[str], word: str) -> str:
    def kept(letter: re.Match[str]) -> str:
        base, marks = letter.groups()
        return base + "".join(mark for mark in marks if base.lower() + mark in written)

    if word.isascii():
        return word
    decomposed = normalize("NFD", word)
    return normalize("NFC", _MARKED_LETTER.sub(kept, decomposed))
