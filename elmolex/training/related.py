"""Related treebanks, which a parser reads less of with every epoch."""

from collections.abc import Callable, Collection, Sequence
from itertools import count
from random import Random

from elmolex.pipeline.neural.batch import Example
from elmolex.training.settings import TrainingSettings

Draw = Callable[[Random], list[Example]]


def fading_related(
    examples: Sequence[Example], styles: Collection[str], schedule: TrainingSettings, vary: Draw
) -> tuple[TrainingSettings, Draw]:
    """The treebank keeps the epochs that it would have alone, and the last are mostly its own.

    The sentences of `styles` get half of the passes that joining all the files would give them.
    The result draws one epoch after another from what `vary` makes of `examples`.
    """
    epochs = _epochs([one for one in examples if one.style not in styles], schedule)
    first_share, numbers = _epochs(examples, schedule) / epochs, count(0.5)

    def draw(generator: Random) -> list[Example]:
        share = first_share * (1 - next(numbers) / epochs)
        varied = vary(generator)
        return [one for one in varied if one.style not in styles or generator.random() < share]

    return schedule.model_copy(update={"max_epochs": epochs}), draw


def _epochs(examples: Sequence[Example], schedule: TrainingSettings) -> int:
    return schedule.epochs_for(len(examples), max(1, sum(len(one.words) for one in examples)))
