"""A segmenter's head: where tokens and sentences end, and which units hold several words."""

from itertools import accumulate
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from elmolex.network.batch import Batch
from elmolex.network.heads.base import Head, dense
from elmolex.network.heads.edits import LONGEST_EDITED, EditScorer
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.segmentation.boundaries import EDITED, SENTENCE
from elmolex.segmentation.learned import Scores
from elmolex.segmentation.splitting import LetterScores
from elmolex.segmentation.units import Unit, lower
from elmolex.store.network_settings import BoundarySettings

_LEAST_EDITED_ODDS, _LEAST_ODDS_OF_KNOWN = -5.0, -1.0
_UNITS_AT_ONCE = 256
_TAG_SHARE = 0.3


class SegmentHead(Head):
    metric = "boundaries"

    def __init__(
        self, width: int, settings: BoundarySettings, dropout: float, vocabularies: Vocabularies
    ) -> None:
        super().__init__()
        self.dense = dense(2 * width, settings.size, dropout)
        self.output = nn.Linear(settings.size, 3)
        self.edits = EditScorer(width, settings.size, vocabularies)
        self.tags = vocabularies.column("head.upos", "upos")
        self.tagger = with_row_names(nn.Linear(width, len(self.tags)), self.tags.rows)

    def _odds(self, states: Tensor, batch: Batch) -> Tensor:
        """`[units, 3]`, each from the states on both sides of the unit's end."""
        following = batch.flatten(pad(batch.pad(states), (0, 0, -1, 1)))
        return self.output(self.dense(torch.cat([states, following], dim=1))).float()

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        units = cast(list[Unit], batch.words)
        odds = self._odds(states, batch)
        rows = [(u.boundary != "none", u.boundary == "sentence", bool(u.edits)) for u in units]
        gold = batch.tensor(rows).float()
        weights = torch.ones_like(gold)
        weights[:, SENTENCE] = gold[:, 0]
        # What follows a window's last unit is unknown, or else the end of the paragraph.
        weights[batch.tensor(list(accumulate(batch.lengths))) - 1, :EDITED] = 0
        loss = binary_cross_entropy_with_logits(odds, gold, weights, reduction="sum")
        # Tagging teaches the encoder more of each word than boundaries alone would.
        tags = batch.tensor(self.tags.numbers(unit.upos for unit in units))
        loss = loss + _TAG_SHARE * cross_entropy(self.tagger(states), tags, reduction="sum")
        if edited := int(gold[:, EDITED].sum()):
            # The edited units, and as many of the others that look most like them.
            ranked = (odds[:, EDITED].detach() + 1000 * gold[:, EDITED]).argsort(descending=True)
            places = ranked[: 2 * edited + 4].tolist()
            if places := [place for place in places if len(units[place].form) <= LONGEST_EDITED]:
                chosen = [units[place] for place in places]
                loss = loss + self.edits.loss(chosen, states[batch.tensor(places)], batch)
        return loss

    def scores(self, states: Tensor, batch: Batch) -> list[Scores]:
        units = cast(list[Unit], batch.words)
        odds = self._odds(states, batch).cpu().numpy()
        starts = list(accumulate(batch.lengths, initial=0))
        scores = [Scores(part, {}) for part in np.split(odds, starts[1:-1])]
        places = np.flatnonzero(odds[:, EDITED] > _LEAST_EDITED_ODDS).tolist()
        places = [place for place in places if _may_have_edits(units[place], odds[place, EDITED])]
        window_of, edits = batch.sentence_of_word.tolist(), self.edits.edits.items
        for first in range(0, len(places) if len(edits) > 1 else 0, _UNITS_AT_ONCE):
            group = places[first : first + _UNITS_AT_ONCE]
            chosen = [units[place] for place in group]
            rows = self.edits.scores(chosen, states[batch.tensor(group)], batch).log_softmax(1)
            ends = list(accumulate(len(unit.form) for unit in chosen))
            for place, own in zip(group, np.split(rows.cpu().numpy(), ends[:-1]), strict=True):
                letters = LetterScores(float(odds[place, EDITED]), own, edits)
                scores[window_of[place]].letters[place - starts[window_of[place]]] = letters
        return scores


def _may_have_edits(unit: Unit, odds: float) -> bool:
    """Against the odds, only if training has not seen the unit, or has seen it edited."""
    seen = unit.evidence.known.get(lower(unit.form)) if unit.evidence else None
    return len(unit.form) <= LONGEST_EDITED and (
        odds > _LEAST_ODDS_OF_KNOWN or not seen or any(seen)
    )
