"""The batches of one epoch."""

import random
from collections.abc import Sequence

from elmolex.network.batch import Example, group_by_padded_size
from elmolex.training.settings import TrainingSettings

_LENGTH_NOISE = 0.1


def epoch_batches(
    examples: Sequence[Example], settings: TrainingSettings, generator: random.Random
) -> list[list[Example]]:
    """Sentences of like length go together, which saves padding; noise varies the company."""

    def noisy_length(example: Example) -> float:
        return len(example.words) * generator.uniform(1 - _LENGTH_NOISE, 1 + _LENGTH_NOISE)

    size, words = settings.batch_size_for(len(examples)), settings.batch_words
    batches: list[list[Example]] = []
    while len(batches) < settings.min_batches:
        ordered = sorted(examples, key=noisy_length)
        batches += (
            group_by_padded_size(ordered, max_words=words)
            if words
            else group_by_padded_size(ordered, max_sentences=size)
        )
    generator.shuffle(batches)
    return batches
