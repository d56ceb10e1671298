"""How a network is trained. The defaults are those of the paper's Appendix A."""

from bisect import bisect_right
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from elmolex.strict import Strict

Fraction = Annotated[float, Field(ge=0, lt=1)]
_SIZE_CLASSES = (2_500, 5_000, 10_000, 40_000)
_BATCH_SIZES = (8, 16, 32, 64, 128)
_WARM_UP, _LOOKS = 0.06, 4
_EPOCHS = (80, 60, 40, 20, 15)


class TrainingSettings(Strict):
    batch_size: PositiveInt | None = None
    """Sentences; `None` goes by the size of the training set."""
    batch_words: PositiveInt | None = None
    """If set, batches hold about so many words, and `batch_size` is not used."""
    max_epochs: PositiveInt | None = 1000
    """`None` goes by the size of the training set."""
    epoch_scale: PositiveInt = 1
    """Multiplies the epochs that go by the size."""
    min_batches: PositiveInt = 1
    """An epoch repeats a tiny training set until it has this many batches."""
    learning_rate: PositiveFloat = 0.001
    continued_learning_rate: PositiveFloat = 0.001
    """Replaces `learning_rate` when training starts from a model."""
    transformer_learning_rate: PositiveFloat = 0.00012
    """For a transformer that is fine-tuned."""
    betas: tuple[Fraction, Fraction] = (0.9, 0.9)
    clip: PositiveFloat = 5.0
    weight_decay: Fraction = 0.0
    schedule: Literal["plateau", "linear"] = "plateau"
    """`linear` warms up, then falls to zero at the last epoch; the next three are `plateau`'s."""
    patience: PositiveInt = 10
    """Epochs without gain before the best weights are reloaded and the rate decays."""
    decay: Annotated[float, Field(gt=0, le=1)] = 0.75
    max_decays: PositiveInt = 9
    averaging: Fraction = 0.0
    """Select and keep a moving average of the weights, with this decay per batch."""
    common_names: Fraction = 0.0
    """The share of the names that each epoch replaces with capitalised common words."""
    dropout_scale: Annotated[float, Field(ge=0, le=1)] | None = 1.0
    """Multiplies every dropout rate; `None` goes by the size of the training set."""
    bf16: bool = False
    """Run the LSTMs in bf16, if the CPU has instructions for it."""

    def batch_size_for(self, sentences: int) -> int:
        return self.batch_size or _BATCH_SIZES[bisect_right(_SIZE_CLASSES, sentences)]

    def epochs_for(self, sentences: int, words: int) -> int:
        if self.max_epochs:
            return self.max_epochs
        if self.schedule == "plateau":
            return self.epoch_scale * _EPOCHS[bisect_right(_SIZE_CLASSES, sentences)]
        # 30 epochs for 20,000 words; four times the data gets twice the time.
        return min(100, self.epoch_scale * max(5, round(30 * (20_000 / words) ** 0.5)))

    def dropout_for(self, words: int) -> float:
        if self.dropout_scale is not None:
            return self.dropout_scale
        # In full up to 20,000 words; eight times the data gets half.
        return (20_000 / max(20_000, words)) ** (1 / 3)

    def without_dev(self, sentences: int) -> "TrainingSettings":
        """With no dev set to stall on, `plateau` would run to its cap, however high that is."""
        if self.schedule != "plateau" or not self.max_epochs:
            return self
        usual = _EPOCHS[bisect_right(_SIZE_CLASSES, sentences)]
        return self.model_copy(update={"max_epochs": min(self.max_epochs, usual)})

    def evaluates_after(self, epoch: int, last: int) -> bool:
        """A linear schedule is at its best near its end, so a few looks are enough."""
        return self.schedule == "plateau" or (last - epoch) % max(1, last // _LOOKS) == 0

    def rate_factor(self, progress: float) -> float:
        """For a step that comes at `progress`, from 0 to 1, of the longest possible run."""
        if self.schedule == "plateau":
            return 1.0
        return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
