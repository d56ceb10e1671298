"""Features, an encoder and heads: a function from arrays to scores."""

from collections import defaultdict
from functools import reduce
from typing import Self

import torch
from torch import Tensor, nn

from elmolex.network.encoder import Encoder, shared_dropout

# Importing these registers them.
from elmolex.network.features import characters, embeddings, lexicon, transformer  # noqa: F401
from elmolex.network.heads import enhanced, next_word, segments, tags, tree  # noqa: F401
from elmolex.network.modules import (
    EvenLayout,
    FeatureModule,
    HeadModule,
    Layout,
    Tensors,
    module_for,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.batch import under, within
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.features.context import Elmo
from elmolex.pipeline.neural.parts import ROW_OF_WORD
from elmolex.pipeline.neural.vocabulary import Vocabulary
from elmolex.store.network_settings import NetworkSettings


class Network(nn.Module):
    def __init__(self, codec: Codec, settings: NetworkSettings) -> None:
        """`settings` are those of one member of the codec's ensemble."""
        super().__init__()
        self.settings = settings
        parts = codec.features_of(settings)
        self.features: dict[str, FeatureModule] = {n: module_for(one) for n, one in parts.items()}
        sizes = [feature.size for feature in self.features.values()]
        input_size = sum(set(sizes) if settings.features.combine == "sum" else sizes)
        predicts = settings.heads.next_word
        self.encoder = Encoder(input_size, settings.encoder, predicts.bptt if predicts else None)
        spelling = sum(one.size for one in self.features.values() if one.spells)
        widths = {"last": self.encoder.size, "first": self.encoder.size + spelling}
        self._reads = {name: head.reads for name, head in codec.heads.items()}
        self.heads: dict[str, HeadModule] = {
            name: module_for(head, widths[head.reads], settings.heads.dropout)
            for name, head in codec.heads.items()
        }
        self.styles = _StyleEmbedding(codec.styles, input_size) if codec.styles else None
        self.feature_modules = nn.ModuleDict(self.features)
        self.head_modules = nn.ModuleDict(self.heads)

    def forward(self, inputs: Tensors) -> Tensors:
        """From `Codec.inputs` to the outputs of every head, each under its name."""
        layout, outputs = layout_of(inputs), dict[str, Tensor]()
        for name, states in self.states_by_head(inputs, layout).items():
            outputs |= under(name, self.heads[name](states, layout))
        return outputs

    def embed(self, inputs: Tensors) -> dict[str, Tensor]:
        """Each feature's `[words, size]`. Inputs may hold that ready, under the feature's name."""
        given, embedded = within("features", inputs), {}
        for name, feature in self.features.items():
            arrays = within(name, given)
            rows = arrays.pop(ROW_OF_WORD, None)
            vectors = given[name].flatten(0, -2) if name in given else feature(**arrays)
            embedded[name] = vectors if rows is None else vectors.index_select(0, rows)
        return embedded

    def encode(self, embedded: Tensors, inputs: Tensors) -> list[Tensor]:
        """The states of each encoder layer, `[sentences, longest, size]`."""
        parts = [
            self._dropped(vectors) if self.features[name].droppable else vectors
            for name, vectors in embedded.items()
        ]
        if self.settings.features.combine == "sum":
            by_size: dict[int, list[Tensor]] = defaultdict(list)
            for feature, part in zip(self.features.values(), parts, strict=True):
                by_size[feature.size].append(part)
            parts = [reduce(torch.add, group) for group in by_size.values()]
        layout = layout_of(inputs)
        padded = layout.pad(torch.cat(parts, dim=1))
        padded = shared_dropout(padded, self.settings.features.unit_dropout, self.training)
        if self.styles:
            padded = padded + self.styles(inputs["styles"])
        return self.encoder(padded, layout)

    def _dropped(self, vectors: Tensor) -> Tensor:
        """Drop a word's whole vector, so that the network learns to do without each feature."""
        if not self.training:
            return vectors
        ones = vectors.new_ones(len(vectors), 1)
        return vectors * nn.functional.dropout(ones, self.settings.features.dropout)

    def states_by_head(self, inputs: Tensors, layout: Layout) -> dict[str, Tensor]:
        embedded = self.embed(inputs)
        layers = self.encode(embedded, inputs)
        states = {"last": layout.flatten(layers[-1])}
        if "first" in self._reads.values():
            spelling = [one for name, one in embedded.items() if self.features[name].spells]
            states["first"] = torch.cat([layout.flatten(layers[0]), *spelling], dim=1)
        for name, one in states.items() if self.training else ():
            # The same units are dropped at every word of a sentence.
            ones = one.new_ones(len(layout.mask), one.shape[1])
            kept = nn.functional.dropout(ones, self.settings.heads.dropout)
            states[name] = one * kept[layout.sentence_of_word]
        return {head: states[layer] for head, layer in self._reads.items()}


def layout_of(inputs: Tensors) -> Layout:
    """Inputs without one are features' vectors, `[sentences, length, size]`."""
    if "layout.mask" not in inputs:
        return EvenLayout.of(next(iter(inputs.values())))
    return Layout._make(inputs[f"layout.{name}"] for name in Layout._fields)


class _StyleEmbedding(nn.Module):
    """Treebank embeddings (Stymne et al. 2018), so that a network keeps conventions apart.

    They are added to the encoder's input, so a trained network can gain them and keep its shape.
    """

    def __init__(self, vocabulary: Vocabulary, size: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(len(vocabulary), size))
        with_row_names(self, vocabulary.rows)

    def forward(self, styles: Tensor) -> Tensor:
        """`[sentences, 1, size]`"""
        return self.vectors.index_select(0, styles)[:, None]


@module_of(Elmo)
class ElmoModule(FeatureModule):
    """A learned mix of the word vectors and layers of a frozen language model (equation 6)."""

    def __init__(self, feature: Elmo) -> None:
        # Its weights are loaded afterwards, so it must not use up the network's random numbers.
        with torch.random.fork_rng(devices=[]):
            model = Network(feature.language_model, feature.language_model.settings)
        super().__init__(model.encoder.size)
        self.language_model = model.requires_grad_(False).eval()
        self.layer_weights = nn.Parameter(torch.zeros(len(model.encoder.layers) + 1))
        self.scale = nn.Parameter(torch.ones(1))

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        return self

    def forward(self, **inputs: Tensor) -> Tensor:
        embedded = self.language_model.embed(inputs)
        states = map(layout_of(inputs).flatten, self.language_model.encode(embedded, inputs))
        layers = torch.stack([embedded["word"], *states], dim=2)
        return self.scale * (layers @ self.layer_weights.softmax(0))
