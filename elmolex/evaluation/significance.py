"""Tests of a difference between two systems: over the test set's sentences, and over seeds."""

from collections.abc import Sequence
from statistics import variance
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from elmolex.evaluation.bootstrap import two_sided_p
from elmolex.evaluation.counts import Array, f1

RESAMPLINGS = 2000
LEVEL = 0.05
_AT_A_TIME = 50


class Interval(NamedTuple):
    """The 95% interval of a difference, and the two-sided p of there being none."""

    low: float
    high: float
    p: float


def resampled_f1(counts: Array, seed: int) -> Array:
    """From `[gold sentences, ..., 2]` to `[resamplings, ...]`, all on the same resamplings."""
    size = len(counts)
    rows, offsets = counts.reshape(size, -1), size * np.arange(_AT_A_TIME)[:, None]
    generator = np.random.default_rng(seed)
    totals = []
    for _ in range(RESAMPLINGS // _AT_A_TIME):
        drawn = generator.integers(size, size=(_AT_A_TIME, size)) + offsets
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        # Sums of whole numbers are exact, so the result is the same on every machine.
        totals.append(times.astype(float) @ rows)
    return f1(np.concatenate(totals).reshape(RESAMPLINGS, *counts.shape[1:]))


def over_sentences(differences: Array) -> Interval:
    """The percentile interval of the resampled differences. It excludes 0 just when p < 0.05."""
    # Equal systems tie, even where their means over seeds differ in the last bits.
    ordered = np.sort(differences.round(9))
    tail = round(len(ordered) * LEVEL / 2)
    return Interval(float(ordered[tail - 1]), float(ordered[-tail]), two_sided_p(ordered))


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
