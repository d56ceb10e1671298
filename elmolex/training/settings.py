"""How a network is trained. The defaults are those of the paper's Appendix A."""

from bisect import bisect_right
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from elmolex.strict import Strict

Fraction = Annotated[float, Field(ge=0, lt=1)]
_SIZE_CLASSES = (2_500, 5_000, 10_000, 40_000)
_BATCH_SIZES = (8, 16, 32, 64, 128)
_EPOCHS = (80, 60, 40, 20, 15)


class TrainingSettings(Strict):
    batch_size: PositiveInt | None = None
    """Sentences; `None` goes by the size of the training set."""
    max_epochs: PositiveInt | None = 1000
    """`None` goes by the size of the training set."""
    min_batches: PositiveInt = 1
    """An epoch repeats a tiny training set until it has this many batches."""
    learning_rate: PositiveFloat = 0.001
    betas: tuple[Fraction, Fraction] = (0.9, 0.9)
    clip: PositiveFloat = 5.0
    patience: PositiveInt = 10
    """Epochs without gain before the best weights are reloaded and the rate decays."""
    decay: Annotated[float, Field(gt=0, le=1)] = 0.75
    max_decays: PositiveInt = 9
    averaging: Fraction = 0.0
    """Select and keep a moving average of the weights, with this decay per batch."""

    def batch_size_for(self, sentences: int) -> int:
        return self.batch_size or _BATCH_SIZES[bisect_right(_SIZE_CLASSES, sentences)]

    def epochs_for(self, sentences: int) -> int:
        return self.max_epochs or _EPOCHS[bisect_right(_SIZE_CLASSES, sentences)]
