"""Sentences through an ensemble of networks, and their scores into annotation."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from elmolex.pipeline.keep import KEEP_NOTHING, Keep
from elmolex.pipeline.neural.batch import (
    CACHED_FORMS,
    PADDED_WORDS,
    Array,
    Arrays,
    Batch,
    Example,
    distinct_forms,
    group_by_padded_size,
    integers,
    within,
)
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.ensemble import Backend, Scores, Vote
from elmolex.pipeline.neural.heads.agreement import addresses_as_names, settle_split_words
from elmolex.pipeline.neural.parts import Feature, FormFeature, Request

_SENTENCES_AT_ONCE = 64


class _Member:
    """One network, with the vectors that it has made of the forms met lately."""

    def __init__(self, backend: Backend, features: dict[str, Feature]) -> None:
        self.backend = backend
        self._by_form = [one for one in features.values() if isinstance(one, FormFeature)]
        self._memory: dict[str, dict[str, Array]] = {}

    def form_vectors(self, forms: list[str]) -> Arrays:
        return {f"features.{one.name}": self._recall(one, forms) for one in self._by_form}

    def _recall(self, feature: FormFeature, forms: list[str]) -> Array:
        # A full memory is replaced and not emptied, as another thread may be reading it.
        if len(known := self._memory.setdefault(feature.name, {})) > CACHED_FORMS:
            known = self._memory[feature.name] = {}
        new, most = [form for form in forms if form not in known], self.backend.forms_at_once
        for group in (new[start : start + most] for start in range(0, len(new), most)):
            vectors = self.backend.embed_forms(feature.name, feature.encode_forms(group))
            known.update(zip(group, vectors, strict=True))
        return np.array([known[form] for form in forms])


class Predictor:
    """It remembers vectors, so the members' weights must not change while it is in use."""

    def __init__(self, codec: Codec, backends: Sequence[Backend]) -> None:
        self.codec, self.settings, self.heads = codec, codec.settings, codec.heads
        self._usual_weights = self.settings.member_weights
        features = map(codec.features_of, self.settings.members)
        self._members = [_Member(*pair) for pair in zip(backends, features, strict=True)]

    @property
    def style_names(self) -> Sequence[str]:
        return self.codec.styles.items if self.codec.styles else ()

    def annotate(
        self, examples: Sequence[Example], confidence: bool = False, keep: Keep = KEEP_NOTHING
    ) -> None:
        """Write the predicted columns into the examples' words."""
        heads = sorted(self.heads.values(), key=lambda head: head.turn)
        with addresses_as_names(self.heads, examples):
            for batch, scores in self.score(examples):
                given = list(map(copy, batch.words)) if any(keep) else batch.words
                request = Request(confidence, keep, given, self.heads, scores)
                for head in heads:
                    head.decode(batch, scores[head.name], request)
                settle_split_words(batch, request)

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
        if not (places := distinct_forms(examples)):
            return
        tables = [member.form_vectors(list(places)) for member in self._members]
        ready = [name for name, one in self.codec.features.items() if isinstance(one, FormFeature)]
        by_length = sorted(examples, key=lambda example: len(example.words))
        for batch in map(Batch, group_by_padded_size(by_length, _SENTENCES_AT_ONCE, padded_words)):
            inputs = self.codec.inputs(batch, skip=ready)
            rows = integers([places[word.form] for word in batch.words])
            outputs = [
                member.backend.score(inputs | {name: one[rows] for name, one in vectors.items()})
                for member, vectors in zip(self._members, tables, strict=True)
            ]
            yield batch, {head: self._blended(head, outputs) for head in self.heads}

    def _blended(self, head: str, outputs: Sequence[Mapping[str, Any]]) -> Scores:
        weights = self.codec.state.member_weights.get(head, self._usual_weights)
        votes = zip(self._members, outputs, weights, strict=True)
        return Scores(head, [Vote(m.backend, within(head, own), w) for m, own, w in votes])
