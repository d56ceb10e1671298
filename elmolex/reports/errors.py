"""What the page shows of a prediction's errors: their counts, confusions and examples."""

from collections import Counter, defaultdict

from pydantic import BaseModel

from elmolex.drawing.layout import Drawing
from elmolex.evaluation.alignment import Alignment, Word
from elmolex.evaluation.breakdown import Tally, breakdowns
from elmolex.reports.examples import Examples, error_examples
from elmolex.reports.trees import example_drawings

NO_WORD = "(no word)"
"""The prediction for a gold word that segmentation has missed."""


class Analysis(BaseModel):
    system: str
    test_set: str
    trees: bool
    """Without, the labels are UPOS tags."""
    breakdowns: dict[str, list[Tally]]
    confusions: dict[str, dict[str, int]]
    """By gold label, then by predicted label."""
    drawings: list[Drawing]
    examples: Examples


def analyse(alignment: Alignment, system: str, test_set: str, trees: bool) -> Analysis:
    def label(word: Word | None) -> str:
        return NO_WORD if not word else word.relation if trees else word.row.upos

    def both_labels(word: Word) -> tuple[str, str]:
        return label(word), label(alignment.found(word))

    confusions: dict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in map(both_labels, alignment.gold):
        confusions[gold][predicted] += 1
    return Analysis(
        system=system,
        test_set=test_set,
        trees=trees,
        breakdowns=breakdowns(alignment, trees),
        confusions={name: dict(row) for name, row in confusions.items()},
        drawings=example_drawings(alignment) if trees else [],
        examples=error_examples(alignment, "LAS" if trees else "UPOS", both_labels),
    )
