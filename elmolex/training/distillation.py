"""How a student divides its epochs between a treebank and a teacher's labels."""

import math
from typing import NamedTuple

from pydantic import PositiveFloat

from elmolex.strict import Strict
from elmolex.training.settings import TrainingSettings

MOST_WORDS_IN_MEMORY = 300_000
"""Of the teacher's."""
_EPOCHS_WITHOUT_GOLD = 10
_SHARE_OF_USUAL_PASSES = 0.6
_GOLD_ONLY = 0.1
"""The share of the epochs, at the end, that read the treebank alone."""


class DistillationSettings(Strict):
    passes: PositiveFloat | None = None
    """Over the teacher's labels; `None` goes by their number."""


class Curriculum(NamedTuple):
    """Every epoch reads the whole treebank."""

    mixed_epochs: int
    labelled_words: float
    """In each of those."""
    epochs: int

    @classmethod
    def of(
        cls, settings: DistillationSettings, schedule: TrainingSettings, gold: int, labelled: int
    ) -> "Curriculum":
        """`gold` and `labelled` are numbers of words."""
        epochs = schedule.max_epochs or _EPOCHS_WITHOUT_GOLD
        if gold:
            epochs = schedule.epochs_for(0, gold)
        finishing = min(epochs - 1, math.ceil(epochs * _GOLD_ONLY)) if gold else 0
        usual = 30 * math.sqrt(20_000 / (gold + labelled))
        passes = min(max(1, _SHARE_OF_USUAL_PASSES * usual), epochs - finishing)
        words = (settings.passes or passes) * labelled
        mixed = max(epochs - finishing, math.ceil(words / MOST_WORDS_IN_MEMORY))
        return cls(mixed, words / mixed, mixed + finishing)
