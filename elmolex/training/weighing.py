"""Choosing the say of the members that read no transformer, which depends on the language."""

import logging
from collections.abc import Sequence

from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.predictor import Predictor

log = logging.getLogger(__name__)
_SHARES = (0.15, 0.5, 0.7)
_FEWEST_WORDS = 1000


def weigh_members(predictor: Predictor, dev: Sequence[Example]) -> None:
    """Give each head the weights that do best on `dev`, unless that is too small to tell."""
    settings, state = predictor.settings, predictor.codec.state
    choices = dict.fromkeys(map(settings.member_weights, (settings.companion, *_SHARES)))
    if len(choices) == 1 or sum(len(one.words) for one in dev) < _FEWEST_WORDS:
        return
    figures = {}
    for weights in choices:
        state.member_weights = dict.fromkeys(predictor.heads, weights)
        figures[weights] = predictor.evaluate(dev)[1]
    state.member_weights = {
        name: max(figures, key=lambda weights: figures[weights].get(head.metric, 0))
        for name, head in predictor.heads.items()
    }
    shares = (f"{name} {weights[0]:.2g}" for name, weights in state.member_weights.items())
    log.info("the first network's share: %s", ", ".join(shares))
