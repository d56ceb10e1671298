"""Sentences through an ensemble of networks, and their scores into annotation."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import reduce
from operator import or_
from typing import Any

from elmolex.pipeline.keep import KEEP_NOTHING, Keep
from elmolex.pipeline.neural.batch import (
    PADDED_WORDS,
    Batch,
    Example,
    group_by_padded_size,
    within,
)
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.ensemble import Backend, Scores, Vote
from elmolex.pipeline.neural.heads.agreement import settle_split_words
from elmolex.pipeline.neural.memory import FormMemory
from elmolex.pipeline.neural.parts import Feature, FormFeature, Request

_SENTENCES_AT_ONCE, _SETTLED = 64, 3


class _Member:
    """One network, with the vectors that it has made of the forms met lately."""

    def __init__(self, backend: Backend, features: dict[str, Feature]) -> None:
        self.backend = backend
        by_form = [one for one in features.values() if isinstance(one, FormFeature)]
        self.memories = [
            FormMemory(backend, [one for one in by_form if one.column == column])
            for column in dict.fromkeys(one.column for one in by_form)
        ]


class Predictor:
    """It remembers vectors, so the members' weights must not change while it is in use."""

    def __init__(self, codec: Codec, backends: Sequence[Backend]) -> None:
        self.codec, self.settings, self.heads = codec, codec.settings, codec.heads
        self._usual_weights = self.settings.member_weights(self.settings.companion)
        features = map(codec.features_of, self.settings.members)
        self._members = [_Member(*pair) for pair in zip(backends, features, strict=True)]
        self._remembered = {n for n, one in codec.features.items() if isinstance(one, FormFeature)}

    @property
    def style_names(self) -> Sequence[str]:
        return self.codec.styles.items if self.codec.styles else ()

    @property
    def stand_in(self) -> str | None:
        """The name to show it in place of an address, if it has seen none."""
        return self.codec.state.tree.stand_in if "lemma" in self.heads else None

    def annotate(
        self,
        examples: Sequence[Example],
        confidence: bool = False,
        keep: Keep = KEEP_NOTHING,
        enhanced: bool = True,
    ) -> None:
        """Write the predicted columns into the examples' words."""
        heads = sorted(self.heads.values(), key=lambda head: head.turn)
        for batch, scores in self.score(examples):
            given = list(map(copy, batch.words)) if any(keep) else batch.words
            request = Request(confidence, keep, given, self.heads, scores, enhanced)
            for head in (head for head in heads if head.turn < _SETTLED):
                head.decode(batch, scores[head.name], request)
            settle_split_words(batch, request)
            for head in (head for head in heads if head.turn >= _SETTLED):
                head.decode(batch, scores[head.name], request)

    def evaluate(self, examples: Sequence[Example]) -> tuple[float, dict[str, float]]:
        """The dev score by which a model is selected, and the figure of each head that has gold."""
        counts = {
            head: sum(sum(head.has_gold(example.words)) for example in examples)
            for head in self.heads.values()
        }
        means = {head: 0.0 for head, count in counts.items() if count}
        for batch, scores in self.score(examples):
            for head in means:
                means[head] += head.dev_score(batch, scores[head.name]) / counts[head]
        return sum(means.values()), {head.metric: head.figure(m) for head, m in means.items()}

    def score(
        self, examples: Sequence[Example], padded_words: int = PADDED_WORDS
    ) -> Iterator[tuple[Batch, dict[str, Scores]]]:
        """Batches of sentences of like length, each with its scores by head."""
        words = [word for example in examples for word in example.words]
        if not words:
            return
        tables = [[memory.recall(words) for memory in one.memories] for one in self._members]
        by_length = sorted(examples, key=lambda example: len(example.words))
        most = min(padded_words, *(member.backend.words_at_once for member in self._members))
        for batch in map(Batch, group_by_padded_size(by_length, _SENTENCES_AT_ONCE, most)):
            inputs = self.codec.inputs(batch, skip=self._remembered)
            outputs = [
                member.backend.score(reduce(or_, (one.of(batch.words) for one in own), inputs))
                for member, own in zip(self._members, tables, strict=True)
            ]
            yield batch, {head: self._blended(head, outputs) for head in self.heads}

    def _blended(self, head: str, outputs: Sequence[Mapping[str, Any]]) -> Scores:
        weights = self.codec.state.member_weights.get(head, self._usual_weights)
        votes = zip(self._members, outputs, weights, strict=True)
        return Scores(head, [Vote(m.backend, within(head, own), w) for m, own, w in votes])
