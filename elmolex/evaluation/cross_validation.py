"""The scores of each fold of a cross-validation, and their mean and spread."""

from collections.abc import Sequence
from statistics import mean, stdev

from pydantic import BaseModel, Field

from elmolex.evaluation.rounding import rounded


class FoldScores(BaseModel):
    share: float
    """Of the treebank's own sentences outside the fold: under 1 for a learning curve."""
    train_sentences: int
    """The annotated ones of the treebank's own that this comes to."""
    metrics: dict[str, float]
    gold_segmentation_metrics: dict[str, float]


class CrossValidation(BaseModel):
    folds: list[FoldScores] = Field(min_length=2)
    learning_curve: list[FoldScores] = []

    def rows(self, metrics: Sequence[str]) -> list[list[str]]:
        """The input, the mean size of the training sets, and each metric's mean and spread."""
        scores = [*self.learning_curve, *self.folds]
        rows = []
        for start, key in (("raw text", "metrics"), ("gold words", "gold_segmentation_metrics")):
            for share in sorted({one.share for one in scores}):
                folds = [one for one in scores if one.share == share]
                size = round(mean(one.train_sentences for one in folds))
                found = [getattr(one, key) for one in folds]
                rows.append([start, f"{size:,}", *(spread(found, name) for name in metrics)])
        return rows


def spread(runs: Sequence[dict[str, float]], metric: str) -> str:
    """The mean, and with several runs their standard deviation."""
    if metric not in runs[0]:
        return ""
    values = [metrics[metric] for metrics in runs]
    return rounded(mean(values)) + (f" ± {rounded(stdev(values))}" if len(values) > 1 else "")
