"""A word's spelling as a bag of affixes and n-grams: look-ups, where an LSTM would compute."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from torch import Tensor, nn

from elmolex.formats.private import is_locator
from elmolex.network.batch import CACHED_FORMS, Batch, Example
from elmolex.network.features.base import Feature, shortened
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.store.network_settings import NgramSettings

_INITIAL_SPREAD = 0.1


class NgramFeature(Feature):
    def __init__(self, settings: NgramSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings, self.size = settings, settings.size
        self._items = lru_cache(CACHED_FORMS)(self._items_of)
        self.vocabulary = vocabularies.get("ngrams", self._all_items, 3, settings.vocabulary_size)
        self._items.cache_clear()
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)
        self.embedding = nn.EmbeddingBag(len(self.vocabulary), self.size, mode="sum")
        with_row_names(self.embedding, self.vocabulary.rows)
        nn.init.normal_(self.embedding.weight, std=_INITIAL_SPREAD)

    def _items_of(self, form: str) -> list[str]:
        """A tab, which no form holds, marks the ends of the word."""
        letters = shortened(form).lower()
        sizes = range(1, min(len(letters), self.settings.longest) + 1)
        return [
            f"\t\t{_shape(shortened(form))}",
            *(f"\t{letters[:size]}" for size in sizes),
            *(f"{letters[-size:]}\t" for size in sizes),
            *(
                letters[start : start + size]
                for size in self.settings.inner
                for start in range(1, len(letters) - size)
            ),
        ]

    def _all_items(self, example: Example) -> Iterator[str]:
        """Of an address, only the shape."""
        for word in example.words:
            yield from self._items(word.form)[: 1 if is_locator(word.form) else None]

    def _numbers_of(self, form: str) -> list[int]:
        return self.vocabulary.known(self._items_of(form))

    def arrays(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return batch.bags([self._numbers(word.form) for word in batch.words])

    def embed(self, batch: Batch) -> Tensor:
        """In training, each occurrence of a form drops other n-grams."""
        return super().embed(batch) if self.training else batch.by_form(self._read)

    def _read(self, forms: list[str], batch: Batch) -> Tensor:
        return self(*batch.bags(list(map(self._numbers, forms))))

    def forward(self, ngrams: Tensor, offsets: Tensor) -> Tensor:
        if not self.training:
            return self.embedding(ngrams, offsets)
        ones = self.embedding.weight.new_ones(len(ngrams))
        return self.embedding(ngrams, offsets, nn.functional.dropout(ones, self.settings.dropout))


def _shape(form: str) -> str:
    """`Aa` for Paris, `0.0` for 3.14."""
    if form.isascii() and form.isalpha() and form[1:].islower():
        return "Aa" if form[0].isupper() else "a"
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else "." for c in form
    )
    return "".join(kind for kind, _ in groupby(kinds))[:4]
