"""A paired bootstrap over gold sentences, which two parses share however they were segmented."""

import json
import logging
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from elmolex.evaluation.alignment import RANKED_METRICS, Alignment
from elmolex.evaluation.counts import Array, f1, sentence_counts

log = logging.getLogger(__name__)
_PERCENTILES = (2.5, 97.5)
FEWEST_SENTENCES = 30


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def text(self, sign: str = "") -> str:
        return f"{self.value:{sign}.2f} [{self.low:{sign}.2f}, {self.high:{sign}.2f}]"


class MetricComparison(NamedTuple):
    a: Estimate
    b: Estimate
    difference: Estimate
    """B less A."""
    p: float
    """Two-sided."""

    @property
    def verdict(self) -> str:
        if self.difference.low <= 0 <= self.difference.high:
            return "within noise"
        return "B is better" if self.difference.low > 0 else "A is better"


class Comparison:
    def __init__(self, a: Alignment, b: Alignment, samples: int, seed: int) -> None:
        self._sentences, self._samples = len(a.sentences), samples
        if self._sentences < FEWEST_SENTENCES:
            log.warning("with %d sentence(s), the intervals are too narrow", self._sentences)
        counts = np.stack([sentence_counts(a), sentence_counts(b)], axis=1)
        generator, size = np.random.default_rng(seed), self._sentences
        rows = counts.reshape(size, -1)
        totals = [
            np.bincount(generator.integers(size, size=size), minlength=size) @ rows
            for _ in range(samples)
        ]
        whole, drawn = f1(counts.sum(axis=0)), f1(np.reshape(totals, (samples, *counts[0].shape)))
        self.metrics = {
            name: _compared(whole[:, place], drawn[:, :, place])
            for place, name in enumerate(RANKED_METRICS)
        }

    def to_text(self) -> str:
        rows = [
            [
                name,
                one.a.text(),
                one.b.text(),
                one.difference.text("+"),
                f"{one.p:.4f}",
                one.verdict,
            ]
            for name, one in self.metrics.items()
        ]
        return (
            tabulate(rows, ["", "A", "B", "B - A", "p", ""], disable_numparse=True)
            + f"\n\nF1 with 95% intervals, from {self._samples:,} resamplings "
            f"of {self._sentences:,} gold sentences."
        )

    def to_json(self) -> str:
        def rounded(estimate: Estimate) -> dict[str, float]:
            return {key: round(value, 2) for key, value in estimate._asdict().items()}

        return json.dumps(
            {
                name: {key: rounded(getattr(one, key)) for key in ("a", "b", "difference")}
                | {"p": round(one.p, 6)}
                for name, one in self.metrics.items()
            }
        )


def _compared(whole: Array, drawn: Array) -> MetricComparison:
    """From the two systems' scores on the whole set, `[2]`, and on each sample, `[samples, 2]`."""

    def estimate(value: float, values: Array) -> Estimate:
        return Estimate(float(value), *map(float, np.percentile(values, _PERCENTILES)))

    gains = drawn[:, 1] - drawn[:, 0]
    return MetricComparison(
        estimate(whole[0], drawn[:, 0]),
        estimate(whole[1], drawn[:, 1]),
        estimate(whole[1] - whole[0], gains),
        two_sided_p(gains),
    )


def two_sided_p(gains: Array) -> float:
    """Twice the share of resamplings that lie on the rarer side of zero."""
    rarer = min(int((gains <= 0).sum()), int((gains >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(gains) + 1))
