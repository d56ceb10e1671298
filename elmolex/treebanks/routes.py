"""The one place that decides how a treebank's parser is trained."""

from enum import StrEnum

MOST_SENTENCES_FOR_TRANSFER = 50
FEWEST_SENTENCES_TO_DIVIDE = 12
"""Enough to hold one out and still fill ten folds."""


class Route(StrEnum):
    DEV = "dev"
    """Train, and select on the dev set."""
    FOLDS = "folds"
    """Estimate the epochs by cross-validation, train on 90% and select on the rest."""
    TRANSFER = "transfer"
    """Train a delexicalized parser on other treebanks."""


def choose_route(train_sentences: int, has_dev: bool, has_sources: bool) -> Route:
    """A tiny treebank with nothing to transfer from is trained on, like any other."""
    if train_sentences <= MOST_SENTENCES_FOR_TRANSFER and has_sources:
        return Route.TRANSFER
    return Route.DEV if has_dev else Route.FOLDS
