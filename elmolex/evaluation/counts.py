"""A prediction's counts for each gold sentence, which a score file keeps for significance tests."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, StringConstraints, model_validator

from elmolex.evaluation.alignment import RANKED_METRICS, Alignment

if TYPE_CHECKING:
    from elmolex.evaluation.scoring import Evaluation

Array = NDArray[np.float64]
_Numbers = Annotated[str, StringConstraints(pattern=r"^[0-9]+( [0-9]+)*$")]
"""One for each gold sentence. As a JSON list, each would take a line."""
_COUNTED = {"UPOS": "words", "LAS": "words", "MLAS": "content_words", "BLEX": "content_words"}
_COUNTED["ELAS"] = "arcs"


class SentenceCounts(BaseModel):
    """The counts of one prediction, as they are stored."""

    gold: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]+$")]
    """A digest of the gold annotation. Two predictions can be paired if it is the same."""
    counted: dict[str, _Numbers]
    """The `words`, `content_words` and enhanced `arcs` of both files together."""
    right: dict[str, _Numbers]
    """By metric."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for metric in self.right:
            if _COUNTED.get(metric) not in self.counted:
                raise ValueError(f"has the right words of {metric}, but not the words that count")
        rows = (*self.counted.values(), *self.right.values())
        if len({row.count(" ") for row in rows}) != 1:
            raise ValueError("its rows are missing, or differ in length")
        return self

    @property
    def sentences(self) -> int:
        return next(iter(self.counted.values())).count(" ") + 1

    def of(self, metric: str) -> Array:
        """`[gold sentences, 2]`: the right words, and those that count."""
        rows = self.right[metric], self.counted[_COUNTED[metric]]
        return np.stack([np.fromstring(row, int, sep=" ") for row in rows], axis=1, dtype=float)


def stored_counts(evaluation: "Evaluation") -> dict[str, Any]:
    """The value under a kind of prediction in a score file's `sentence_counts`."""
    alignment = evaluation.alignment()
    metrics = [metric for metric in _COUNTED if metric in evaluation.f1()]
    counts = sentence_counts(alignment, metrics).astype(int)
    right, counted = {}, {}
    for place, metric in enumerate(metrics):
        right[metric] = " ".join(map(str, counts[:, place, 0]))
        counted[_COUNTED[metric]] = " ".join(map(str, counts[:, place, 1]))
    return SentenceCounts(gold=_digest(alignment), counted=counted, right=right).model_dump()


def sentence_counts(alignment: Alignment, metrics: Sequence[str] = RANKED_METRICS) -> Array:
    """`[gold sentences, metrics, 2]`: the right words, and those of both files that count."""
    counts = np.zeros((len(alignment.sentences), len(metrics), 2))
    for place, metric in enumerate(metrics):
        gold = [word for word in alignment.gold if word.counts_for(metric)]
        system = [word for word in alignment.system if word.counts_for(metric)]
        right = [word for word in gold if alignment.is_right(word, metric)]
        if metric == "ELAS":
            right = [word for word in gold for _ in range(alignment.right_arcs(word))]
            gold, system = ([word for word in side for _ in word.arcs] for side in (gold, system))
        for column, words in enumerate((right, gold + system)):
            sentences = np.array([word.gold_sentence for word in words], dtype=int)
            counts[:, place, column] = np.bincount(sentences, minlength=len(counts))
    return counts


def f1(totals: Array) -> Array:
    """In percent, from `[..., 2]`: the right words, and those that count."""
    return 100 * (2 * totals[..., 0] / np.maximum(totals[..., 1], 1))


def _digest(alignment: Alignment) -> str:
    """Of the columns ID to DEPREL, so that comments and spacing make no difference."""
    rows = (row for one in alignment.sentences for row in one.rows if "." not in row.id)
    text = "\n".join("\t".join(row.columns[:8]) for row in rows)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
