"""Choosing a unit's edits, and making tokens and words of units that have been decided."""

import math
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np
import regex

from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.edits import (
    BARE,
    KEEP,
    TOKEN_END,
    WORD_END,
    apply_edit,
    apply_edits,
    cased_like,
    find_edits,
    pieces,
    rewritten_words,
)
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.udpipe import Segment
from elmolex.segmentation.units import GLUED, INVISIBLE, Edits, Unit, kind_of, lower, with_invisible

LONGEST_EDITED = 60
_BEAM, _LEAST_LOG_CHANCE = 6, -5.0
# What is added to the log-probability of some edits, or taken from it.
_SEEN_BONUS, _NEW_WORD_COST = 3.0, 2.5
_EDITED_SHARE, _EDITED_BONUS = 0.5, 1.5
_OPEN_SHARE = 0.25
"""Where fewer of a treebank's rewritten words are new ones, only known words may be written."""
_CLUSTER = regex.compile(r"\X")
_MARK = regex.compile(r"\p{M}")


class LetterScores(NamedTuple):
    """What the network says of a unit that may have edits."""

    edited: float
    """The log-odds that it has any."""
    log_chances: np.ndarray
    """`[characters, edits]`"""
    edits: Sequence[str]


def choose_edits(
    unit: Unit, scores: LetterScores, evidence: Evidence, conventions: Conventions, is_edited: bool
) -> Edits:
    key = lower(unit.form)
    plain = (KEEP,) * len(key)
    seen = [edits or plain for edits in evidence.known.get(key, ())]
    numbers = {edit: number for number, edit in enumerate(scores.edits)}
    seen = [edits for edits in seen if numbers.keys() >= set(edits)]
    rows = scores.log_chances.tolist()

    def score(edits: Edits) -> float:
        total = sum(row[numbers[edit]] for row, edit in zip(rows, edits, strict=True))
        total += _SEEN_BONUS * (edits in seen)
        words = apply_edits(key, edits).split()
        if edits != plain:
            if not _is_sound(unit, edits, words):
                return -math.inf
            if edits not in seen and not _may_be_new(key, edits, conventions):
                return -math.inf
            is_trusted = edits in seen and not (is_edited and unit.form == key)
            if not is_trusted and _needs_a_typo(key, edits, evidence):
                return -math.inf
            invented = not evidence.words.issuperset(rewritten_words(key, edits))
            if invented and conventions.new_words < _OPEN_SHARE:
                return -math.inf
            total += _EDITED_SHARE * scores.edited + _EDITED_BONUS
        return total - _NEW_WORD_COST * sum(word not in evidence.words for word in words)

    best = max(dict.fromkeys([plain, *seen, *_beam(scores)]), key=score)
    if best == plain:
        return ()
    # An accent that only the clitic called for goes, if that leaves nothing but known words.
    if not evidence.words.issuperset(apply_edits(key, best).split()):
        unaccented = tuple(edit.replace(KEEP, BARE) for edit in best)
        if evidence.words.issuperset(apply_edits(key, unaccented).split()):
            return unaccented
    return best


def listed_edits(multiwords: Mapping[str, str], evidence: Evidence) -> dict[str, Edits]:
    """A lexicon's, for the units that training lacked, if the treebank splits as it does."""
    seen = {form: evidence.known[form] for form in multiwords if form in evidence.known}
    agreeing = sum(
        apply_edits(form, max(own, key=own.__getitem__)) == multiwords[form]
        for form, own in seen.items()
    )
    if 2 * agreeing < len(seen) or not (multiwords and any(map(any, evidence.known.values()))):
        return {}
    new = (pair for pair in multiwords.items() if pair[0] not in seen)
    return {form: find_edits(form, tuple(words.split())) for form, words in new}


def _beam(scores: LetterScores) -> list[Edits]:
    likely: list[list[tuple[float, str]]] = [[] for _ in scores.log_chances]
    for place, number in zip(*np.nonzero(scores.log_chances > _LEAST_LOG_CHANCE), strict=True):
        likely[place].append((float(scores.log_chances[place, number]), scores.edits[number]))
    beam: list[tuple[float, Edits]] = [(0.0, ())]
    for options in likely:
        beam = [(sum_ + one, (*edits, edit)) for sum_, edits in beam for one, edit in options]
        beam = nlargest(_BEAM, beam) if len(beam) > _BEAM else beam
    return [edits for _, edits in beam]


def _needs_a_typo(key: str, edits: Edits, evidence: Evidence) -> bool:
    """As the split of `dogs` does, which is right only where `dog's` was meant."""
    seen, (*stems, ending) = evidence.known.get(key, {}), pieces(key, edits)
    is_plain_cut = bool(stems) and not any(rewritten_words(key, edits))
    return is_plain_cut and ending in evidence.inflections and seen.get(edits, 0) <= seen.get((), 0)


def _may_be_new(key: str, edits: Edits, conventions: Conventions) -> bool:
    """Only a mark may be in no word, as in `nu=as`. A word may end after any kind of unit."""
    if kind_of(key) in conventions.split_kinds:
        return kind_of(key) == "mark" or bool(apply_edits(key, edits).split())
    return edits == (*KEEP * (len(key) - 1), KEEP + WORD_END)


def _is_sound(unit: Unit, edits: Edits, words: list[str]) -> bool:
    """No word starts with an accent, and no token ends inside a grapheme cluster."""
    if TOKEN_END in edits[-1] or any(map(_MARK.match, words[1:])):
        return False
    ends = [place + 1 for place, edit in enumerate(edits) if TOKEN_END in edit]
    if not ends:
        return True
    starts = {cluster.start() for cluster in _CLUSTER.finditer(unit.form)}
    return starts.issuperset(ends) and "".join(_characters(unit)) == unit.text


def _characters(unit: Unit) -> Sequence[str]:
    """What the user wrote for each character of the view; where that is unclear, the view."""
    if len(unit.text) == len(unit.form) and (unit.text.isascii() or unit.text.isprintable()):
        return unit.text
    visible = "".join(character for character in unit.text if character not in INVISIBLE)
    pieces = list(visible) if len(visible) == len(unit.form) else _CLUSTER.findall(visible)
    return with_invisible(pieces, unit.text) if len(pieces) == len(unit.form) else unit.form


def segments(units: Sequence[Unit]) -> Iterator[Segment]:
    """Units that are joined to each other give one token, unless an edit ends one sooner."""
    form = words = ""
    for unit in units:
        if unit.edits and TOKEN_END in "".join(unit.edits):
            for character, edit in zip(_characters(unit), unit.edits, strict=True):
                form, words = form + character, words + apply_edit(character, edit)
                if TOKEN_END in edit:
                    yield _segment(form, words)
                    form = words = ""
        else:
            form += unit.text
            words += apply_edits(_characters(unit), unit.edits) if unit.edits else unit.text
        if unit is not units[-1] and unit.misc != GLUED:
            form += WORD_END
    yield _segment(form, words)


def _segment(form: str, words: str) -> Segment:
    """UD allows no space in a multiword token."""
    parts = words.split()
    if len(parts) < 2 or " " in form:
        return Segment(form)
    return Segment(form, tuple(cased_like(form, parts)))
