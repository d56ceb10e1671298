"""Handles, hashtags, names with digits and plural acronyms, of which a treebank has too few."""

import re
from collections.abc import Iterator

import numpy as np

from elmolex.segmentation.conventions import Conventions
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.outline import WORD, Outline
from elmolex.segmentation.units import lower

_LETTERS = "aAIXmP"
_NAME = re.compile(
    rf"(?=[@#{_LETTERS}0][{WORD}_'-]|[Pm])(?:(?<![{WORD}@#])|(?<!#)(?=#))"
    rf"(?:[@#](?=[0_]{{0,3}}[{_LETTERS}u])_*[{_LETTERS}u0]+(?:_+[{_LETTERS}u0]*)*"
    rf"|(?:[{_LETTERS}]0|0[IXm]0|[IXm]-0)[{_LETTERS}0]*|[Pm]|0(?='))"
)
_MAY_HOLD_NAME = re.compile("[@#Pm0](?:(?<! 0)|')")
_FAMILIAR, _SURE = 20, 5.0
"""How often training saw a name's first unit, and the log-odds of a split, if that is its way."""


def whole_names(
    outline: Outline, odds: np.ndarray, evidence: Evidence, conventions: Conventions
) -> Iterator[range]:
    """`odds` are those that a token ends. A currency, as in `Rp500`, may always come off."""
    for match in _NAME.finditer(outline.text) if _MAY_HOLD_NAME.search(outline.text) else ():
        name = outline.places(match)
        first = lower(outline.texts[name.start])
        if first.isdigit() and len(name) == 1:
            is_conventional = evidence.clitics["number", "'"] >= 0
        elif len(name) == 1:
            is_conventional = any(evidence.known.get(first, ()))
        elif first in "@#":
            is_conventional = first in conventions.parted_signs
        else:
            is_conventional = evidence.frequency(first) >= _FAMILIAR and odds[name.start] > _SURE
        if not is_conventional:
            yield name
