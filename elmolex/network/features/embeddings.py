"""Features that are looked up in a table: words, tags, n-grams and cues."""

import torch
from torch import Tensor, nn

from elmolex.network.modules import (
    INITIAL_SPREAD,
    FeatureModule,
    bag_of,
    bag_sums,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.features.lexicon import LexiconAnalyses
from elmolex.pipeline.neural.features.spelling import Cues, Ngrams
from elmolex.pipeline.neural.features.words import Tags, Word
from elmolex.pipeline.neural.vocabulary import UNKNOWN


@module_of(Word)
class WordModule(FeatureModule):
    def __init__(self, feature: Word) -> None:
        super().__init__(feature.settings.size)
        self.dropout, vocabulary = feature.settings.dropout, feature.vocabulary
        width = feature.vectors.size if feature.vectors else self.size
        self.embedding = with_row_names(nn.Embedding(len(vocabulary), width), vocabulary.rows)
        self.resize = nn.Identity() if width == self.size else nn.Linear(width, self.size)
        with torch.no_grad():
            table = self.embedding.weight.normal_(std=INITIAL_SPREAD)
            if start := feature.pretrained(enumerate(vocabulary.items, 1)):
                table[start["places"]] = torch.from_numpy(start["pretrained"]).to(table)

    def forward(
        self, words: Tensor, places: Tensor | None = None, pretrained: Tensor | None = None
    ) -> Tensor:
        """The unknown words among those at `places` take the `pretrained` vectors."""
        if self.training and self.dropout:
            dropped = torch.rand(len(words)) < self.dropout
            words = words.masked_fill(dropped.to(words.device), UNKNOWN)
        embedded = self.embedding(words)
        if places is not None and pretrained is not None:
            chosen = pretrained.where(words[places, None] == UNKNOWN, embedded[places])
            embedded = embedded.index_copy(0, places, chosen)
        return self.resize(embedded)


@module_of(Tags)
class TagsModule(FeatureModule):
    def __init__(self, feature: Tags) -> None:
        super().__init__(feature.settings.size)
        self.embeddings = nn.ModuleDict()
        for column, vocabulary in feature.vocabularies.items():
            self.embeddings[column] = embedding = nn.Embedding(len(vocabulary), self.size, UNKNOWN)
            with_row_names(embedding, vocabulary.rows)
            if column != "upos":
                # A fine tag starts as no correction to its UPOS, so a rare one adds no noise.
                nn.init.zeros_(embedding.weight)

    def forward(self, **tags: Tensor) -> Tensor:
        return torch.stack([table(tags[name]) for name, table in self.embeddings.items()]).sum(0)


@module_of(LexiconAnalyses)
class BagModule(FeatureModule):
    spells = True

    def __init__(self, feature: LexiconAnalyses | Ngrams | Cues) -> None:
        super().__init__(feature.settings.size)
        self.embedding = bag_of(feature.vocabulary, self.size)

    def forward(self, items: Tensor, offsets: Tensor) -> Tensor:
        return bag_sums(self.embedding.weight, items, offsets)


@module_of(Cues)
class CuesModule(BagModule):
    droppable = spells = False


@module_of(Ngrams)
class NgramsModule(BagModule):
    def __init__(self, feature: Ngrams) -> None:
        super().__init__(feature)
        self.dropout = feature.settings.dropout

    def forward(self, items: Tensor, offsets: Tensor) -> Tensor:
        if not self.training:
            return super().forward(items, offsets)
        ones = self.embedding.weight.new_ones(len(items))
        return self.embedding(items, offsets, nn.functional.dropout(ones, self.dropout))
