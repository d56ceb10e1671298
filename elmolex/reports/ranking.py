"""Systems ranked as at CoNLL 2018: by their mean over all test sets, a missing score being 0."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import fsum
from typing import NamedTuple

import numpy as np

from elmolex.evaluation.counts import Array
from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.results import Result
from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.significance import (
    FEWEST_SENTENCES,
    LEVEL,
    RESAMPLINGS,
    Interval,
    holm,
    over_sentences,
    two_sided_p,
)
from elmolex.reports.gains import seed_test

Entries = Mapping[str, Mapping[str, Result]]
"""By system and test set, the results that count."""


class Standing(NamedTuple):
    system: str
    rank: int
    score: float
    interval: Interval | None
    missing: int
    """The test sets that count as 0."""


class Ranking(NamedTuple):
    metric: str
    test_sets: list[str]
    standings: list[Standing]
    """The best first."""
    untested: str
    """Why the ranks go by the scores alone, if they do."""


def ranking(view: Experiment, entries: Entries, names: Sequence[str], metric: str) -> Ranking:
    """It leaves out the systems and test sets that have scores, but none of this metric."""
    found = {s: {n: own[n] for n in names if n in own} for s, own in entries.items()}
    counted = {
        system: kept
        for system, own in found.items()
        if (kept := {n: one for n, one in own.items() if one.metric(metric)}) or not own
    }
    lacking = {n for own in found.values() for n in own}.difference(*counted.values())
    if not (names := [name for name in names if name not in lacking]) or not counted:
        return Ranking(metric, [], [], "")
    means = {
        system: round(fsum(one.mean(metric) for one in own.values()) / len(names), 9)
        for system, own in counted.items()
    }
    order = sorted(counted, key=lambda system: (-means[system], system))
    drawn: dict[str, Array] = {}
    if not (untested := next(_obstacles(counted, metric), "")):
        for system, own in counted.items():
            parts = (view.resampled(name)[system, metric] for name in own)
            drawn[system] = sum(parts, np.zeros(RESAMPLINGS)) / len(names)

    def p(upper: str, lower: str) -> float:
        """As for a gain, every test that can be made must find the difference."""
        if rounded(means[upper]) == rounded(means[lower]):
            return 1
        if untested:
            return 0
        sides = [list(counted[system].values()) for system in (upper, lower)]
        seeds, _ = seed_test(means[upper] - means[lower], sides, metric, len(names))
        return max(two_sided_p((drawn[upper] - drawn[lower]).round(9)), seeds.p if seeds else 0)

    ranks = tied_ranks(len(order), [p(*pair) for pair in combinations(order, 2)])
    standings = [
        Standing(
            system,
            rank,
            means[system],
            None if untested else over_sentences(drawn[system]),
            len(names) - len(counted[system]),
        )
        for system, rank in zip(order, ranks, strict=True)
    ]
    return Ranking(metric, list(names), standings, untested)


def tied_ranks(count: int, ps: Sequence[float]) -> list[int]:
    """From the p of each pair of places, in the order of `combinations`.

    A new rank starts only where every system above beats every one from there on, so two that
    cannot be told apart always share theirs. Holm's correction is for the places where one might.
    """
    table = np.zeros((count, count))
    table[np.triu_indices(count, 1)] = ps
    starts = holm({place: float(table[:place, place:].max()) for place in range(1, count)})
    ranks = [1]
    for place in range(1, count):
        ranks.append(place + 1 if starts[place] < LEVEL else ranks[-1])
    return ranks


def _obstacles(counted: Entries, metric: str) -> Iterator[str]:
    for score in (s for own in counted.values() for one in own.values() for s in one.seeds):
        counts = score.headline_counts
        if not counts:
            yield "the score files have no counts by sentence"
        elif metric not in counts.right:
            yield "only the main metrics are counted by sentence"
        elif counts.sentences < FEWEST_SENTENCES:
            yield f"a test set has under {FEWEST_SENTENCES} sentences"
