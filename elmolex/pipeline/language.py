"""Noticing a text that is not in the model's language, by how many of its words training had.

Each word in lower case is evidence: the log-odds of its being known or new in another language,
against the same in the model's own. Short new words count most, as they are the grammar of another
language, and long ones little, as they may be terms. Words with capitals may be names.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import fsum
from math import log as ln
from unicodedata import normalize

from elmolex.formats.sentence import Sentence
from elmolex.segmentation.evidence import script_of
from elmolex.segmentation.learned import Knowledge
from elmolex.segmentation.units import CACHED_FORMS, cut, kind_of, lower

log = logging.getLogger(__name__)
_KNOWN_BY_CHANCE = (0.85, 0.6, 0.3, 0.15, 0.08, 0.05)
"""By length, from 1: how often a word of another language in the same script is a known one."""
_NEW_BY_GENRE = (0.05, 0.08, 0.12, 0.25, 0.4, 0.55)
"""And how often one that would be known is new, in a genre that is far from the treebank's."""
_RARE = (0, 0.0005, 0.0002, 0, 0, 0)
"""A smaller share of the words of its length leaves one new: English has `de` and `les`."""
_OTHER_SCRIPT, _RARE_SCRIPT = 2.0, 0.01
_CONSONANTS = re.compile("[b-df-hj-np-tv-xz]{2,}")
"""An abbreviation, in any language."""
_ENOUGH, _MORE_PER_WORD = 12.0, 0.03
"""The log-odds that it takes. They grow with the text, as the drift of an odd genre does."""
_FEWEST_WORDS, _MOST_WORDS = 100, 1000
"""Of what is judged at once. Short documents are taken together, and a long one in parts."""


class Vocabulary:
    """What a treebank's words say of a text's language."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._plain, known = knowledge.spelling.plain, knowledge.evidence.known
        self._counts = {key: sum(seen.values()) for key, seen in known.items() if key[0].isalpha()}
        by_size: list[list[int]] = [[] for _ in _KNOWN_BY_CHANCE]
        scripts = Counter[str]()
        for key, count in self._counts.items():
            by_size[_size(key)].append(count)
            scripts[script_of(key)] += count
        least = _RARE_SCRIPT * scripts.total()
        self._scripts = {script for script, count in scripts.items() if count >= least}
        self._rare = [int(sum(own) * rare) for own, rare in zip(by_size, _RARE, strict=True)]
        self._odds: dict[tuple[int, bool], float] = {}
        for size, (chance, genre) in enumerate(zip(_KNOWN_BY_CHANCE, _NEW_BY_GENRE, strict=True)):
            # Good and Turing: new words are as common as those that were seen once.
            new = sum(count for count in by_size[size] if count <= self._rare[size] + 1)
            usual = max(chance, (1 - (new + 1) / (sum(by_size[size]) + 2)) * (1 - genre))
            self._odds[size, True] = ln(chance / usual)
            self._odds[size, False] = ln((1 - chance) / (1 - usual))
        self.odds = lru_cache(CACHED_FORMS)(self._odds_of)
        self.has_warned = False

    def _odds_of(self, form: str) -> float:
        is_plain = form.isascii() and form.isalpha()
        first = form if is_plain else next(iter(cut(self._plain(form))[0]), ".")
        if kind_of(first) not in ("letters", "unspaced"):
            return 0
        if script_of(first) not in self._scripts:
            # A lone letter may be a symbol, and a name is quoted in its own script.
            is_word = len(form) > 1 or kind_of(first) == "unspaced"
            return _OTHER_SCRIPT * (is_word and form == lower(form) and first not in self._counts)
        if form != lower(form) or any(map(str.isdigit, form)):
            return 0
        is_known = self._counts.get(first, 0) > self._rare[size := _size(first)]
        return 0 if not is_known and _CONSONANTS.fullmatch(first) else self._odds[size, is_known]


def _size(word: str) -> int:
    """A Korean syllable counts by its letters."""
    letters = len(word) if word.isascii() else sum(map(str.isalpha, normalize("NFD", word)))
    return min(letters, len(_KNOWN_BY_CHANCE)) - 1


class LanguageCheck:
    """Of one run. A model warns only once."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self._vocabulary, self._language = vocabulary, language
        self._odds, self._words, self._source = 0.0, 0, ""

    def read(self, sentences: Iterable[Sentence], source: str, is_last: bool) -> None:
        """`is_last` says that they end their document."""
        for sentence in () if self._vocabulary.has_warned else sentences:
            self._odds += fsum(map(self._vocabulary.odds, {row.form for row in sentence.rows}))
            self._words, self._source = self._words + len(sentence.rows), source
            if self._words >= _MOST_WORDS:
                self.judge()
        if is_last and self._words >= _FEWEST_WORDS:
            self.judge()

    def judge(self) -> None:
        if self._odds >= _ENOUGH + _MORE_PER_WORD * self._words and not self._vocabulary.has_warned:
            self._vocabulary.has_warned = True
            log.warning(
                "%s: the text looks unlike the model's language (%s), and its parse may be "
                "nonsense; `elmolex get LANGUAGE` trains a model for another",
                self._source,
                self._language,
            )
        self._odds, self._words = 0.0, 0
