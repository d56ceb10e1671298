"""Temperature scaling: one number for each column makes a network as sure as it is right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elmolex.formats.sentence import Row
from elmolex.review.choices import Choice, WordChoices

_FEWEST_CELLS, _MOST_CELLS = 100, 10_000
_TRIED = np.geomspace(0.25, 8, 101)


class Temperatures(NamedTuple):
    """`None` where too few cells are annotated to fit one."""

    head: float | None = None
    deprel: float | None = None
    upos: float | None = None

    def of(self, column: str) -> float:
        return getattr(self, column) or 1.0


def fit_temperatures(words: Sequence[tuple[Row, WordChoices]]) -> Temperatures:
    """The choices must come from networks that did not train on these words."""
    return Temperatures(
        *(
            _fit([(getattr(word, column), getattr(choices, column)) for word, choices in words])
            for column in Temperatures._fields
        )
    )


def _fit(cells: list[tuple[str, Choice]]) -> float | None:
    """The temperature with the least Brier score for the best value's being the given one.

    The likelihood would be ruled by the few cells that are wrongly annotated.
    """
    cells = [(given, choice) for given, choice in cells if given != "_" and len(choice.values) > 1]
    if len(cells) < _FEWEST_CELLS:
        return None
    errors = np.zeros(len(_TRIED))
    for given, choice in cells[:: 1 + len(cells) // _MOST_CELLS]:
        sureness = 1 / np.exp((choice.scores - choice.scores.max()) / _TRIED[:, None]).sum(1)
        errors += (sureness - (choice.best == given)) ** 2
    return float(_TRIED[errors.argmin()])
