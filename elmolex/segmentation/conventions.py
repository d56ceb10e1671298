"""What a treebank never does, and so a segmenter may not do either, whatever its network says."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import regex

from elmolex.formats.private import is_private
from elmolex.segmentation.evidence import in_locators, script_of
from elmolex.segmentation.settings import StoredDict, StoredSet
from elmolex.segmentation.units import GLUED, TERMINAL, Kind, Unit, kind_of, lower
from elmolex.strict import Strict

_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_SUFFIX_MARKS = "-'’"
_ALPHANUMERIC = frozenset[tuple[Kind, Kind]]({("letters", "number"), ("number", "letters")})
_INNER = ("letters", "mark", "letters")
_CONVENTIONAL_SHARE, _RARE_SHARE = 0.3, 0.02
_LEAST_UNSPACED_UNITS, _LEAST_PARTED_SIGNS = 1000, 10
Pattern = tuple[bool, bool]
"""Whether a token ends before a mark, and whether one ends after it."""


class Conventions(Strict):
    marks: StoredSet[str] = frozenset()
    """The punctuation and symbols that training saw."""
    word_marks: StoredSet[str] = frozenset()
    """Those that it saw in one token with letters or digits."""
    inner_marks: StoredDict[StoredSet[Pattern]] = {}
    """What becomes of each mark between two runs of letters."""
    unspaced_breaks: StoredSet[tuple[Kind, Kind]] = frozenset()
    """The kinds of unit between which a sentence may end with no space."""
    spaced_kinds: StoredSet[tuple[Kind, Kind]] = frozenset()
    """The kinds of unit that a token may have on the two sides of a space."""
    joined_kinds: StoredSet[tuple[Kind, Kind]] = frozenset()
    """Letters before digits, or after them, if they are one token wherever they touch."""
    parted_signs: StoredSet[str] = frozenset()
    """`@` and `#`, if they come off handles and hashtags as a rule."""
    split_kinds: StoredSet[Kind] = frozenset()
    """The kinds of unit that a word may end within."""
    scripts: StoredSet[str] = frozenset()
    """The scripts without spaces that training saw enough of. ICU finds the words of others."""
    hyphenated: StoredSet[str] = frozenset()
    """Runs of letters with a hyphen between them, which a line end does not join."""
    abbreviations: StoredSet[str] = frozenset()
    """Those that raw text taught, in lower case and without their stops."""
    new_words: float = 0.0
    """How often a word that its token does not spell is one that training had not seen."""
    splits_run_ons: bool = False
    """Whether a very long sentence means that the text marks its ends in an unknown way."""

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[Unit]], new_words: float) -> Self:
        units = [unit for sentence in sentences for unit in sentence]
        word_marks, spaced_kinds = set(), set()
        for left, right in pairwise(units):
            if left.boundary == "none":
                kinds = kind_of(left.form), kind_of(right.form)
                if left.misc != GLUED:
                    spaced_kinds.add(kinds)
                if kinds.count("mark") == 1:
                    word_marks.add((left, right)[kinds.index("mark")].form)
        parted = {
            (kind_of(left.form), kind_of(right.form))
            for left, right in pairwise(units)
            if left.boundary != "none" and left.misc == GLUED
        }
        seen = Counter(kind_of(unit.form) for unit in units)
        split = Counter(kind_of(unit.form) for unit in units if unit.edits)
        scripts = Counter(script_of(u.form) for u in units if kind_of(u.form) == "unspaced")
        hidden = in_locators(units)
        public = [None if hide else unit for unit, hide in zip(units, hidden, strict=True)]
        return cls(
            marks=frozenset(unit.form for unit in units if kind_of(unit.form) == "mark"),
            word_marks=frozenset(word_marks),
            inner_marks=_inner_marks(units),
            unspaced_breaks=frozenset(
                (kind_of(left.form), kind_of(right.form))
                for left, right in pairwise(units)
                if left.boundary == "sentence" and left.misc == GLUED
            ),
            spaced_kinds=frozenset(spaced_kinds),
            joined_kinds=_ALPHANUMERIC - parted,
            parted_signs=_parted_signs(units),
            split_kinds=frozenset(
                kind
                for kind, count in split.items()
                if kind not in ("address", "number") or count > _CONVENTIONAL_SHARE * seen[kind]
            ),
            scripts=frozenset(scripts if scripts.total() >= _LEAST_UNSPACED_UNITS else ()),
            hyphenated=frozenset(
                lower(f"{left.form}-{right.form}")
                for left, mark, right in zip(public, public[1:], public[2:], strict=False)
                if left and mark and right
                if mark.form == "-" and left.misc == mark.misc == GLUED
            ),
            new_words=new_words,
        ).without_private()

    def without_private(self) -> Self:
        public = frozenset(word for word in self.hyphenated if not is_private(word))
        return self.model_copy(update={"hyphenated": public})

    def for_other_languages(self) -> Self:
        """Another language's contractions and compounds would only mislead."""
        spaced = self.spaced_kinds & {("number", "number")}
        nothing = dict.fromkeys(("split_kinds", "scripts", "hyphenated"), frozenset[str]())
        return self.model_copy(update={**nothing, "spaced_kinds": spaced, "splits_run_ons": True})

    def may_join(self, left: Unit, right: Unit) -> bool:
        kinds = kind_of(left.form), kind_of(right.form)
        if left.misc != GLUED and kinds not in self.spaced_kinds:
            return False
        if "address" in kinds:
            return right.form in _SUFFIX_MARKS and right.misc == GLUED
        if kinds == ("mark", "mark"):
            repeated = left.form == right.form and not _EMOJI.match(left.form)
            return repeated or {left.form, right.form} <= self.marks
        return "mark" not in kinds or (left, right)[kinds.index("mark")].form in self.word_marks

    def patterns(self, left: Unit, mark: Unit, right: Unit) -> frozenset[Pattern] | None:
        """Those that a mark may follow between two runs of letters, if training says."""
        patterns = self.inner_marks.get(mark.form)
        return patterns if patterns and _is_inner(left, mark, right) else None

    def unseen_stops(self, text: str) -> set[str]:
        """A full stop still ends a sentence where the treebank has no punctuation."""
        return set(TERMINAL.findall("".join(set(text) - self.marks)))


def _inner_marks(units: Sequence[Unit]) -> dict[str, frozenset[Pattern]]:
    seen: dict[str, Counter[Pattern]] = defaultdict(Counter)
    in_multiwords = set()
    for left, mark, right in zip(units, units[1:], units[2:], strict=False):
        if left.misc == mark.misc == GLUED and _is_inner(left, mark, right):
            seen[mark.form][left.boundary != "none", mark.boundary != "none"] += 1
            if (left.edits or mark.edits) and left.boundary == mark.boundary == "none":
                in_multiwords.add(mark.form)
    return {
        mark: frozenset(one for one, n in counts.items() if n > _RARE_SHARE * counts.total())
        | ({(False, False)} if mark in in_multiwords else set())
        for mark, counts in seen.items()
    }


def _parted_signs(units: Sequence[Unit]) -> frozenset[str]:
    lead = Counter[str]()
    for sign, name in pairwise(units):
        if sign.form in "@#" and sign.misc == GLUED and kind_of(name.form) == "letters":
            lead[sign.form] += -1 if sign.boundary == "none" else 1
    return frozenset(sign for sign, count in lead.items() if count >= _LEAST_PARTED_SIGNS)


def _is_inner(left: Unit, mark: Unit, right: Unit) -> bool:
    return (kind_of(left.form), kind_of(mark.form), kind_of(right.form)) == _INNER
