"""What a language model predicts: each word, from either side."""

import math

from elmolex.pipeline.neural.batch import Arrays, Batch, integers
from elmolex.pipeline.neural.ensemble import Scores
from elmolex.pipeline.neural.features.words import lower_forms
from elmolex.pipeline.neural.parts import Head, Setup, register_head
from elmolex.store.network_settings import NextWordSettings


@register_head("next_word")
class NextWordHead(Head):
    Settings = NextWordSettings
    metric = "perplexity"

    def __init__(self, name: str, settings: NextWordSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary("head.word", lower_forms, 2, settings.vocabulary_size)

    def targets(self, batch: Batch) -> Arrays:
        return {"words": integers(self.vocabulary.numbers(w.form.lower() for w in batch.words))}

    def dev_score(self, batch: Batch, scores: Scores) -> float:
        return float(scores.follow_up(**self.targets(batch)))

    def figure(self, mean_score: float) -> float:
        return math.exp(-mean_score)
