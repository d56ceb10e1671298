"""A paired bootstrap over gold sentences, which two parses share however they were segmented."""

import json
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from elmolex.evaluation.alignment import RANKED_METRICS, Alignment
from elmolex.evaluation.counts import Array, f1, sentence_counts
from elmolex.evaluation.significance import (
    FEWEST_SENTENCES,
    holm,
    resampled_f1,
    two_sided_p,
    verdict,
)

_PERCENTILES = (2.5, 97.5)
_VERDICTS = {"gain": "B is better", "loss": "A is better"}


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
    corrected_p: float | None = None
    """For the number of metrics. `None` with too few sentences."""

    @property
    def verdict(self) -> str:
        if self.corrected_p is None:
            return "not tested"
        found = verdict(self.difference.value, self.corrected_p)
        return _VERDICTS.get(found, found)


class Comparison:
    def __init__(self, a: Alignment, b: Alignment, samples: int, seed: int) -> None:
        self._sentences, self._samples = len(a.sentences), samples
        counts = np.stack([sentence_counts(a), sentence_counts(b)], axis=1)
        whole, drawn = f1(counts.sum(axis=0)), resampled_f1(counts, seed, samples)
        self.metrics = {
            name: _compared(whole[:, place], drawn[:, :, place])
            for place, name in enumerate(RANKED_METRICS)
        }
        if self._sentences >= FEWEST_SENTENCES:
            for name, p in holm({name: one.p for name, one in self.metrics.items()}).items():
                self.metrics[name] = self.metrics[name]._replace(corrected_p=p)

    def to_text(self) -> str:
        rows = [
            [
                name,
                one.a.text(),
                one.b.text(),
                one.difference.text("+"),
                *("" if p is None else _p_text(p) for p in (one.p, one.corrected_p)),
                one.verdict,
            ]
            for name, one in self.metrics.items()
        ]
        text = (
            tabulate(rows, ["", "A", "B", "B - A", "p", "p (Holm)", ""], disable_numparse=True)
            + f"\n\nF1 with 95% intervals, from {self._samples:,} resamplings "
            f"of {self._sentences:,} gold sentences."
        )
        if self._sentences < FEWEST_SENTENCES:
            text += f"\nUnder {FEWEST_SENTENCES} sentences they are too narrow to give a verdict."
        return text

    def to_json(self) -> str:
        def rounded(estimate: Estimate) -> dict[str, float]:
            return {key: round(value, 2) for key, value in estimate._asdict().items()}

        return json.dumps(
            {
                name: {key: rounded(getattr(one, key)) for key in ("a", "b", "difference")}
                | {"p": float(f"{one.p:.4g}"), "verdict": one.verdict}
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


def _p_text(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"
