"""The scores of event extraction and of opinion analysis."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

from elmolex.evaluation.significance import RESAMPLINGS, over_sentences


class Extraction(BaseModel):
    """In percent."""

    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    """95%, of F1, by the bootstrap over abstracts or sentences."""
    gold: int

    @classmethod
    def of(cls, counts: Sequence[Sequence[float]]) -> Self:
        """For each: the gold items and how many are matched, then the same of those found."""
        size, generator = len(counts), np.random.default_rng(1)
        times = np.vstack([[1] * size, generator.multinomial(size, [1 / size] * size, RESAMPLINGS)])
        gold, recalled, found, right = (times @ np.array(counts, float)).T
        precision, recall = 100 * right / np.maximum(found, 1), 100 * recalled / np.maximum(gold, 1)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
        low, high, _ = over_sentences(f1[1:])
        return cls(
            precision=round(precision[0], 2),
            recall=round(recall[0], 2),
            f1=round(f1[0], 2),
            interval=(round(low, 2), round(high, 2)),
            gold=round(gold[0]),
        )


class Opinions(BaseModel):
    """F1 in percent, with the expressions given."""

    holders: float
    targets: float
    with_syntax: dict[str, Extraction]
    """By role."""
    without_syntax: dict[str, Extraction]
    """Of the same model with the words and tags, but not the trees."""
