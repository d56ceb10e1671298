"""Choosing how much say a companion has, which depends on the language."""

import logging
from collections.abc import Sequence

from elmolex.network.batch import Example
from elmolex.network.network import Network

log = logging.getLogger(__name__)
_SHARES = (0.15, 0.5, 0.7)
_FEWEST_WORDS = 1000


def weigh_companion(network: Network, dev: Sequence[Example]) -> None:
    """Give each head the share that does best on `dev`, unless that is too small to tell."""
    if not network.companion or sum(len(one.words) for one in dev) < _FEWEST_WORDS:
        return
    figures = {}
    for share in (network.settings.companion, *_SHARES):
        network.set_companion_shares(dict.fromkeys(network.heads, share))
        figures[share] = network.evaluate(dev)[1]
    best = {
        name: max(figures, key=lambda share: figures[share].get(head.metric, 0))
        for name, head in network.heads.items()
    }
    network.set_companion_shares(best)
    log.info("the companion's share: %s", ", ".join(f"{name} {one}" for name, one in best.items()))
