"""The batches of one epoch."""

import random
from collections.abc import Sequence

from elmolex.errors import ElmolexError
from elmolex.pipeline.neural.batch import Example, group_by_padded_size
from elmolex.store.network_settings import HeadSettings
from elmolex.training.settings import TrainingSettings

_LENGTH_NOISE = 0.1


def annotated_for(heads: HeadSettings, examples: list[Example]) -> list[Example]:
    """Without the sentences that have nothing to teach a tagger or parser.

    They would cost time, and put words into its vocabularies that it never learns.
    """
    columns: list[str] = []
    if heads.tags:
        columns += ["upos", *heads.tags.columns]
    if heads.lemmas:
        columns.append("lemma")
    if heads.tree:
        columns += ["head", "deprel"]
    # A user's head may learn from any column.
    if not columns or heads.added:
        return examples
    kept = [e for e in examples if any(getattr(w, c) != "_" for w in e.words for c in columns)]
    if not kept:
        names = ", ".join(dict.fromkeys(map(str.upper, columns)))
        raise ElmolexError(f"no training sentence has what this network learns: {names}")
    return kept


def epoch_batches(
    examples: Sequence[Example], settings: TrainingSettings, generator: random.Random
) -> list[list[Example]]:
    """Sentences of similar length share a batch. Noise in the lengths varies the batches."""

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
