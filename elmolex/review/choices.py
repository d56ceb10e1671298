"""What a network thinks of a word: its odds for every head, relation and UPOS."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]


class Choice(NamedTuple):
    """The values that one cell could have, with their log-probabilities."""

    values: Sequence[str]
    scores: Scores
    chosen: str | None = None
    """A head is the best tree's, which is not always the likeliest."""

    @property
    def best(self) -> str:
        return self.chosen or self.values[int(self.scores.argmax())]

    def probabilities(self, temperature: float) -> Scores:
        odds = np.exp((self.scores - self.scores.max()) / temperature)
        return odds / odds.sum()


class WordChoices(NamedTuple):
    head: Choice
    deprel: Choice
    """On the arc from the given head, or with none from the likeliest."""
    upos: Choice
    deprel_of_best_head: Choice


def arc_marginals(arcs: Scores) -> Scores:
    """Each arc's probability over all trees with one root word, by the matrix-tree theorem.

    `arcs[d, h]` scores head `h` for word `d + 1`, and head 0 is the root.
    """
    # The floor keeps the matrix invertible where the best heads are sure and make no tree.
    weights = np.exp(arcs - arcs.max(1, keepdims=True)) + 1e-9
    roots, edges = weights[:, 0], weights[:, 1:]
    np.fill_diagonal(edges, 0)
    laplacian = np.diag(edges.sum(1)) - edges
    laplacian[:, 0] = roots
    gradient = np.linalg.inv(laplacian).T
    of_roots = roots * gradient[:, 0]
    gradient[:, 0] = 0
    of_edges = edges * (gradient.diagonal()[:, None] - gradient)
    return np.column_stack([of_roots, of_edges]).clip(0, 1)
