"""The scores of event extraction and of opinion analysis."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, StringConstraints, model_validator

from elmolex.evaluation.counts import Array
from elmolex.evaluation.significance import RESAMPLINGS, Interval, over_sentences

_Numbers = Annotated[str, StringConstraints(pattern=r"^[0-9]+(\.[0-9]+)?( [0-9]+(\.[0-9]+)?)*$")]


class Extraction(BaseModel):
    """In percent."""

    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    """95%, of F1, by the bootstrap over abstracts or sentences."""
    gold: int
    counts: tuple[_Numbers, _Numbers, _Numbers, _Numbers]
    """For each of those: the gold items and how many are matched, then the same of those found."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len({row.count(" ") for row in self.counts}) != 1:
            raise ValueError("its rows of counts differ in length")
        return self

    @classmethod
    def of(cls, counts: Sequence[Sequence[float]]) -> Self:
        """From the four counts of each abstract or sentence."""
        rows = [
            " ".join(np.format_float_positional(one, 4, trim="-") for one in row)
            for row in np.array(counts, float).T
        ]
        gold, precision, recall, f1 = _resampled(rows)
        low, high, _ = over_sentences(f1[1:])
        return cls(
            precision=round(precision[0], 2),
            recall=round(recall[0], 2),
            f1=round(f1[0], 2),
            interval=(round(low, 2), round(high, 2)),
            gold=round(gold[0]),
            counts=(rows[0], rows[1], rows[2], rows[3]),
        )

    def gain_over(self, other: Self) -> Interval | None:
        """By the paired bootstrap. `None` if the two were scored on different corpora."""
        if self.counts[0] != other.counts[0]:
            return None
        return over_sentences((_resampled(self.counts)[-1] - _resampled(other.counts)[-1])[1:])


def _resampled(rows: Sequence[str]) -> tuple[Array, Array, Array, Array]:
    """The gold items, precision, recall and F1: of the whole corpus, then of each resampling."""
    counts = np.array([row.split() for row in rows], float).T
    size, generator = len(counts), np.random.default_rng(1)
    times = np.vstack([[1] * size, generator.multinomial(size, [1 / size] * size, RESAMPLINGS)])
    gold, recalled, found, right = (times @ counts).T
    precision, recall = 100 * right / np.maximum(found, 1), 100 * recalled / np.maximum(gold, 1)
    return gold, precision, recall, 2 * precision * recall / np.maximum(precision + recall, 1e-9)


class Opinions(BaseModel):
    """F1 in percent, with the expressions given."""

    holders: float
    targets: float
    with_syntax: dict[str, Extraction]
    """By role."""
    without_syntax: dict[str, Extraction]
    """Of the same model with the words and tags, but not the trees."""
