"""What the lexicon says of a word (sections 2.3 and 2.6). A word without hits gets zeros."""

from collections.abc import Iterator
from functools import lru_cache

import torch
from torch import Tensor, nn

from elmolex.formats.sentence import UPOS_TAGS
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.batch import CACHED_FORMS, Batch, Example
from elmolex.network.features.base import Feature
from elmolex.network.vocabulary import UNKNOWN, Vocabularies, Vocabulary, with_row_names
from elmolex.store.network_settings import LexiconSettings


class LexiconAttention(Feature):
    """Equation 7: a softmax-weighted sum over every `Feature=Value` of the hits."""

    def __init__(self, settings: LexiconSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get(
            "lexicon", lambda example: (item for hits in _features(example) for item in hits)
        )
        self.embedding = nn.Embedding(len(self.vocabulary), self.size, UNKNOWN)
        self.relevance = nn.Embedding.from_pretrained(torch.zeros(len(self.vocabulary), 1), False)
        for layer in (self.embedding, self.relevance):
            with_row_names(layer, self.vocabulary.rows)

    def arrays(self, batch: Batch) -> list[Tensor]:
        hits = [
            self.vocabulary.numbers(h) for example in batch.examples for h in _features(example)
        ]
        return [batch.ragged(hits, UNKNOWN)]

    def forward(self, numbers: Tensor) -> Tensor:
        relevance = self.relevance(numbers)
        excluded = (numbers == UNKNOWN)[..., None]
        weights = relevance.masked_fill(excluded, torch.finfo(relevance.dtype).min).softmax(1)
        return (weights * self.embedding(numbers)).sum(1)


def _features(example: Example) -> list[list[str]]:
    return [example.lexicon.features(word.form, word.upos) for word in example.words]


class LexiconTags(Feature):
    """The UPOS tags that the lexicon allows: n-hot, or the mean of their embeddings."""

    def __init__(self, settings: LexiconSettings) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(UPOS_TAGS)
        embedded = settings.kind == "embedded"
        self.size = settings.size if embedded else len(UPOS_TAGS)
        self.table = nn.Parameter(torch.randn(len(UPOS_TAGS), self.size) / 2) if embedded else None

    def arrays(self, batch: Batch) -> list[Tensor]:
        allowed = [
            self.vocabulary.numbers(example.lexicon.tags(word.form))
            for example in batch.examples
            for word in example.words
        ]
        return [batch.ragged(allowed, UNKNOWN)]

    def forward(self, allowed: Tensor) -> Tensor:
        blank = torch.zeros(len(allowed), len(self.vocabulary), device=allowed.device).float()
        n_hot = blank.scatter(1, allowed, 1)[:, 1:]
        if self.table is None:
            return n_hot
        return n_hot / n_hot.sum(1, keepdim=True).clamp(min=1) @ self.table


class LexiconAnalyses(Feature):
    """Every tag, and every feature of a tag, that the lexicon allows for the form."""

    def __init__(self, settings: LexiconSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get("lexicon.analyses", _possibilities, min_count=3)
        self.embedding = nn.EmbeddingBag(len(self.vocabulary), self.size, mode="sum")
        with_row_names(self.embedding, self.vocabulary.rows)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)

    def _numbers_of(self, lexicon: Lexicon, form: str) -> list[int]:
        return self.vocabulary.known(lexicon.possibilities(form))

    def arrays(self, batch: Batch) -> tuple[Tensor, Tensor]:
        rows = [self._numbers(e.lexicon, word.form) for e in batch.examples for word in e.words]
        return batch.bags(rows)

    def forward(self, analyses: Tensor, offsets: Tensor) -> Tensor:
        return self.embedding(analyses, offsets)


def _possibilities(example: Example) -> Iterator[str]:
    return (item for word in example.words for item in example.lexicon.possibilities(word.form))
