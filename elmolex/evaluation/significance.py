"""Tests of a difference between two systems: over the test set's sentences, and over seeds."""

from collections.abc import Mapping, Sequence
from statistics import variance
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from elmolex.evaluation.counts import Array, f1

RESAMPLINGS = 2000
LEVEL = 0.05
FEWEST_SENTENCES = 30
"""With fewer, a bootstrap's intervals are too narrow."""
_AT_A_TIME = 50
_MOST_DEVIATIONS = 8
Key = TypeVar("Key")


class Interval(NamedTuple):
    """The 95% interval of a difference, and the two-sided p of there being none."""

    low: float
    high: float
    p: float


def resampled_f1(counts: Array, seed: int, samples: int = RESAMPLINGS) -> Array:
    """From `[gold sentences, ..., 2]` to `[resamplings, ...]`, all on the same resamplings."""
    size = len(counts)
    rows, offsets = counts.reshape(size, -1), size * np.arange(_AT_A_TIME)[:, None]
    generator = np.random.default_rng(seed)
    totals = []
    for _ in range(0, samples, _AT_A_TIME):
        drawn = generator.integers(size, size=(_AT_A_TIME, size)) + offsets
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        # Sums of whole numbers are exact, so the result is the same on every machine.
        totals.append(times.astype(float) @ rows)
    return f1(np.concatenate(totals)[:samples].reshape(samples, *counts.shape[1:]))


def over_sentences(differences: Array) -> Interval:
    """The percentile interval of the resampled differences. It excludes 0 just when p < 0.05."""
    # Equal systems tie, even where their means over seeds differ in the last bits.
    ordered = np.sort(differences.round(9))
    tail = round(len(ordered) * LEVEL / 2)
    return Interval(float(ordered[tail - 1]), float(ordered[-tail]), two_sided_p(ordered))


def two_sided_p(gains: Array) -> float:
    """Twice the share of resamplings that lie on the rarer side of zero.

    Where none does, the normal tail tells how small p is. At the floor that counting sets, no
    difference could outlast the correction in a table of over 50 rows.
    """
    rarer = min(int((gains <= 0).sum()), int((gains >= 0).sum()))
    counted = min(1.0, 2 * (rarer + 1) / (len(gains) + 1))
    if rarer:
        return counted
    distance = abs(gains.mean())
    deviations = distance / max(gains.std(), distance / _MOST_DEVIATIONS)
    return min(counted, float(2 * ndtr(-deviations)))


def holm(ps: Mapping[Key, float]) -> dict[Key, float]:
    """Holm's correction: the chance that any true tie gets a p under `LEVEL` is at most that."""
    corrected, highest = {}, 0.0
    for rank, key in enumerate(sorted(ps, key=ps.__getitem__)):
        corrected[key] = highest = max(highest, min(1.0, (len(ps) - rank) * ps[key]))
    return corrected


def verdict(difference: float, p: float) -> str:
    if not difference or p >= LEVEL:
        return "within noise"
    return "gain" if difference > 0 else "loss"


def over_seeds(difference: float, samples: Sequence[Sequence[float]]) -> Interval | None:
    """Welch's t, from the scores of whichever of the two systems take a seed.

    A system that takes no seed has no variance, whereas a single seed hides it.
    """
    if not samples or min(map(len, samples)) < 2:
        return None
    parts = [(variance(values) / len(values), len(values) - 1) for values in samples]
    if not (total := sum(part for part, _ in parts)):
        return None
    freedom = total**2 / sum(part**2 / count for part, count in parts)
    margin = float(stdtrit(freedom, 1 - LEVEL / 2) * total**0.5)
    p = float(2 * stdtr(freedom, -abs(difference) / total**0.5))
    return Interval(difference - margin, difference + margin, p)
