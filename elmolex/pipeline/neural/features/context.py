"""A word in its context, as another model has learnt to see it: a transformer, or ELMo."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from elmolex.errors import ElmolexError
from elmolex.pipeline.neural.batch import Arrays, Batch, Example, integers
from elmolex.pipeline.neural.features.spelling import shortened
from elmolex.pipeline.neural.parts import Feature, Setup, register_feature
from elmolex.store.network_settings import TransformerFeatureSettings


class Passage(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]
    """The stretches that get a vector."""


class TextEncoder(Protocol):
    def vectors(self, passages: Sequence[Passage]) -> Any:
        """`[spans, size]`, in a type of array that the network's back end takes."""


@register_feature("transformer")
class TransformerStates(Feature):
    """The transformer stands before the networks, so it runs once for all of an ensemble."""

    Settings = TransformerFeatureSettings

    def __init__(self, name: str, settings: TransformerFeatureSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        if setup.transformer is None:
            raise ElmolexError("a network reads a transformer, and the model names none")
        self.encoder = setup.transformer

    def encode(self, batch: Batch) -> Arrays:
        read = [example for example in batch.examples if not example.skimmed]
        arrays = {"states": self.states(read)} if read else {}
        if self.settings.spacing:
            arrays["spaced"] = integers([word.space_after for one in read for word in one.words])
        if len(read) < len(batch.examples):
            arrays["is_read"] = np.repeat([not e.skimmed for e in batch.examples], batch.lengths)
        return arrays

    def states(self, examples: Sequence[Example]) -> Any:
        return self.encoder.vectors(list(map(self._passage, examples)))

    def _passage(self, example: Example) -> Passage:
        text, spans = "", []
        for word in example.words:
            form = shortened(word.form)
            spans.append((len(text), len(text) + len(form)))
            text += form + " " * (not self.settings.spacing or word.space_after)
        return Passage(text.rstrip(" "), tuple(spans))


@register_feature("elmo")
class Elmo(Feature):
    """The inputs of the language model, which is inside this feature's module."""

    def __init__(self, name: str, settings: bool, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        assert setup.language_model
        self.language_model = setup.language_model

    def encode(self, batch: Batch) -> Arrays:
        return self.language_model.inputs(batch)
