"""The scores of negation resolution, from the report of *SEM 2012's scorer."""

import re
from typing import Self

from pydantic import BaseModel

from elmolex.errors import ElmolexError

_ROWS = {
    "scope_match": "Scopes(cue match)",
    "scope_tokens": "Scope tokens(no cue match)",
    "event_match": "Negated(no cue match)",
    "full": "Full negation",
}
MEASURES = tuple(_ROWS)
_Z = 1.96


class Negation(BaseModel):
    """F1 in percent, as in Table 4 of the UDPipe paper."""

    scope_match: float
    scope_tokens: float
    event_match: float
    full: float
    full_interval: tuple[float, float]
    """95%, by Wilson's method on the share of the cues that are wholly right."""
    precision: dict[str, float]
    recall: dict[str, float]
    cues: int
    scope_words_lost: int
    """Those that the system's sentence breaks cut off from their cue."""
    whole_gold: bool
    """Whether those count as missed, and are not left out of the gold annotation."""

    @classmethod
    def of(cls, report: str, scope_words_lost: int) -> Self:
        rows = {}
        for measure, label in _ROWS.items():
            if not (found := re.search(rf"^\s*{re.escape(label)}:([\d\s.|]+)$", report, re.M)):
                raise ElmolexError(f"the negation scorer's report has no row '{label}'")
            rows[measure] = list(map(float, found[1].split("|")))
        cues, _, right, invented, *_ = rows["full"]
        return cls(
            **{measure: row[-1] for measure, row in rows.items()},
            full_interval=_interval(right, cues, invented),
            precision={measure: row[-3] for measure, row in rows.items()},
            recall={measure: row[-2] for measure, row in rows.items()},
            cues=int(cues),
            scope_words_lost=scope_words_lost,
            whole_gold=True,
        )


def _interval(right: float, cues: float, invented: float) -> tuple[float, float]:
    centre = right + _Z**2 / 2
    margin = _Z * (right * (cues - right) / cues + _Z**2 / 4) ** 0.5
    low, high = ((centre + sign * margin) * cues / (cues + _Z**2) for sign in (-1, 1))
    low, high = (round(200 * one / (one + invented + cues), 2) for one in (low, high))
    return low, high
