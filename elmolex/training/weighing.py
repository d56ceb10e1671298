"""Choosing how much say each member of an ensemble has, which depends on the language."""

import logging
from collections.abc import Sequence

from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.predictor import Predictor

log = logging.getLogger(__name__)
_SHARES_OF_FIRST = (0.85, 0.5, 0.3)
_FEWEST_WORDS = 1000


def weigh_members(predictor: Predictor, dev: Sequence[Example]) -> None:
    """Give each head the weights that do best on `dev`, unless that is too small to tell."""
    usual, state = predictor.settings.member_weights, predictor.codec.state
    if not (others := len(usual) - 1) or sum(len(one.words) for one in dev) < _FEWEST_WORDS:
        return
    figures = {}
    for weights in (usual, *((one, *[(1 - one) / others] * others) for one in _SHARES_OF_FIRST)):
        state.member_weights = dict.fromkeys(predictor.heads, weights)
        figures[weights] = predictor.evaluate(dev)[1]
    state.member_weights = {
        name: max(figures, key=lambda weights: figures[weights].get(head.metric, 0))
        for name, head in predictor.heads.items()
    }
    shares = (f"{name} {weights[0]:.2g}" for name, weights in state.member_weights.items())
    log.info("the first network's share: %s", ", ".join(shares))
