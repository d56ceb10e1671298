"""A segmenter's head: where tokens and sentences end, and what a unit's characters become."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import cast

import numpy as np

from elmolex.formats.private import is_locator
from elmolex.pipeline.neural.batch import (
    CACHED_FORMS,
    Array,
    Arrays,
    Batch,
    Example,
    bags,
    integers,
    under,
)
from elmolex.pipeline.neural.ensemble import Scores, log_softmax
from elmolex.pipeline.neural.heads.tags import TagHead
from elmolex.pipeline.neural.parts import Head, Setup, register_head
from elmolex.segmentation import learned
from elmolex.segmentation.boundaries import EDITED, SENTENCE, TOKEN
from elmolex.segmentation.edits import KEEP
from elmolex.segmentation.evidence import Evidence
from elmolex.segmentation.splitting import LONGEST_EDITED, LetterScores
from elmolex.segmentation.units import Unit, lower
from elmolex.store.network_settings import BoundarySettings, TagHeadSettings

DILATIONS = (1, 2, 1)
"""Of the convolutions over a unit's characters."""
_LEAST_EDITED_ODDS, _LEAST_ODDS_OF_KNOWN = -5.0, -1.0
_UNITS_AT_ONCE = 256


@register_head("boundaries")
class SegmentHead(Head):
    Settings = BoundarySettings
    metric = "boundaries"
    sample_query = bags([[0], [0], [0]]) | {
        "units": integers([0, 1]),
        "lengths": integers([1, 2]),
        "unit_of": integers([0, 1, 1]),
        "windows": np.zeros((len(DILATIONS), 9), np.int64),
    }

    def __init__(self, name: str, settings: BoundarySettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.edits = setup.vocabulary("head.edits", _edits)
        self.cues = setup.vocabulary("head.letter_cues", _letter_cues, min_count=2)
        self.tags = setup.column("head.upos", "upos")
        self._numbers = lru_cache(CACHED_FORMS // 4)(self._numbers_of)

    @classmethod
    def build(cls, name: str, settings: BoundarySettings | bool, setup: Setup) -> Sequence[Head]:
        if isinstance(settings, BoundarySettings):
            return [cls("segments", settings, setup)]
        return [TagHead("boundary", TagHeadSettings(size=64), setup)]

    def _numbers_of(self, evidence: Evidence, key: str) -> list[list[int]]:
        return list(map(self.cues.known, evidence.letter_cues(key)))

    def _letters(self, units: Sequence[Unit], places: list[int]) -> Arrays:
        """The query for the edits of the characters of one unit after another."""
        chosen = [units[place] for place in places]
        lengths = integers(len(unit.form) for unit in chosen)
        return {
            **bags([row for u in chosen for row in self._numbers(u.evidence, lower(u.form))]),
            "units": integers(places),
            "lengths": lengths,
            "unit_of": np.repeat(np.arange(len(lengths)), lengths),
            "windows": np.stack([_neighbours(lengths, distance) for distance in DILATIONS]),
        }

    def targets(self, batch: Batch) -> Arrays:
        units = cast(list[Unit], batch.words)
        rows = [(u.boundary != "none", u.boundary == "sentence", bool(u.edits)) for u in units]
        gold = np.array(rows, np.float32)
        weights = np.ones_like(gold)
        weights[:, SENTENCE] = gold[:, TOKEN]
        # What follows a window's last unit is unknown, or else the end of the paragraph.
        weights[np.cumsum(batch.lengths) - 1, :EDITED] = 0
        tags = integers(self.tags.numbers(unit.upos for unit in units))
        return {"boundaries": gold, "weights": weights, "tags": tags}

    def hard_targets(self, batch: Batch, places: list[int]) -> Arrays:
        units = cast(list[Unit], batch.words)
        if not (places := [at for at in places if len(units[at].form) <= LONGEST_EDITED]):
            return {}
        edits = (one for at in places for one in units[at].edits or (KEEP,) * len(units[at].form))
        gold = integers(self.edits.numbers(edits)) - 1
        return {"edits": gold} | under("letters", self._letters(units, places))

    def by_window(self, batch: Batch, scores: Scores) -> list[learned.Scores]:
        units, odds, edits = cast(list[Unit], batch.words), scores.values, self.edits.items
        starts = list(accumulate(batch.lengths, initial=0))
        found = [learned.Scores(odds[start:end], {}) for start, end in pairwise(starts)]
        places = np.flatnonzero(odds[:, EDITED] > _LEAST_EDITED_ODDS).tolist()
        places = [place for place in places if _may_have_edits(units[place], odds[place, EDITED])]
        window_of = batch.layout["sentence_of_word"]
        for first in range(0, len(places) if len(edits) > 1 else 0, _UNITS_AT_ONCE):
            query = self._letters(units, group := places[first : first + _UNITS_AT_ONCE])
            rows = np.split(log_softmax(scores.follow_up(**query)), query["lengths"].cumsum()[:-1])
            for place, own in zip(group, rows, strict=True):
                letters = LetterScores(float(odds[place, EDITED]), own, edits)
                window = window_of[place]
                found[window].letters[place - starts[window]] = letters
        return found


def _may_have_edits(unit: Unit, odds: float) -> bool:
    """Against the odds, only if training has not seen the unit, or has seen it edited."""
    seen = unit.evidence.known.get(lower(unit.form)) if unit.evidence else None
    return len(unit.form) <= LONGEST_EDITED and (
        odds > _LEAST_ODDS_OF_KNOWN or not seen or any(seen)
    )


def _neighbours(lengths: Array, distance: int) -> Array:
    """Each character's place, between those so far off in its unit; or else one past the last."""
    ends = np.repeat(lengths.cumsum(), lengths)[:, None]
    places = np.arange(len(ends))[:, None] + (-distance, 0, distance)
    inside = (places >= ends - np.repeat(lengths, lengths)[:, None]) & (places < ends)
    return np.where(inside, places, len(ends)).flatten()


def _edits(example: Example) -> Iterator[str]:
    yield KEEP
    yield from (edit for unit in cast(list[Unit], example.words) for edit in unit.edits)


def _letter_cues(example: Example) -> Iterator[str]:
    for unit in cast(list[Unit], example.words):
        if unit.edits and unit.evidence and not is_locator(unit.form):
            yield from (cue for cues in unit.evidence.letter_cues(lower(unit.form)) for cue in cues)
