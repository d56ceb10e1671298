"""The batches of one epoch."""

import random
from collections.abc import Sequence

from elmolex.network.batch import Example, group_by_padded_size

_LENGTH_NOISE = 0.1


def epoch_batches(
    examples: Sequence[Example], size: int, at_least: int, generator: random.Random
) -> list[list[Example]]:
    """Sentences of like length go together, which saves padding; noise varies the company."""

    def noisy_length(example: Example) -> float:
        return len(example.words) * generator.uniform(1 - _LENGTH_NOISE, 1 + _LENGTH_NOISE)

    batches: list[list[Example]] = []
    while len(batches) < at_least:
        batches += group_by_padded_size(sorted(examples, key=noisy_length), size)
    generator.shuffle(batches)
    return batches
