"""A word's spelling: as characters, as affixes and n-grams, or as a segmenter's cues."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, repeat
from typing import cast

from elmolex.formats.private import is_locator
from elmolex.pipeline.neural.batch import (
    CACHED_FORMS,
    Arrays,
    Batch,
    Example,
    bags,
    integers,
    padded,
)
from elmolex.pipeline.neural.parts import ROW_OF_WORD, FormFeature, Setup, register_feature
from elmolex.pipeline.neural.vocabulary import UNKNOWN
from elmolex.segmentation.units import Unit
from elmolex.store.network_settings import CharacterSettings, CueSettings, NgramSettings

BOUNDARY = 0
_AFFIX_LENGTH = 16


def shortened(form: str) -> str:
    """Keep the two ends of a long form, so that it does not inflate its batch."""
    return form if len(form) <= 2 * _AFFIX_LENGTH else form[:_AFFIX_LENGTH] + form[-_AFFIX_LENGTH:]


@register_feature("characters")
class Characters(FormFeature):
    Settings = CharacterSettings

    def __init__(self, name: str, settings: CharacterSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary(
            "characters", lambda example: "".join(word.form for word in example.words), min_count=2
        )
        self._numbers = {letter: n for n, letter in enumerate(self.vocabulary.items, 2)}

    def _spell(self, form: str) -> list[int]:
        return [BOUNDARY, *map(self._numbers.get, shortened(form), repeat(UNKNOWN + 1)), BOUNDARY]

    def encode_forms(self, forms: Sequence[str]) -> Arrays:
        spellings = list(map(self._spell, forms))
        return {"characters": padded(spellings), "lengths": integers(map(len, spellings))}


@register_feature("ngrams")
class Ngrams(FormFeature):
    """Look-ups, where an LSTM would compute."""

    Settings = NgramSettings

    def __init__(self, name: str, settings: NgramSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self._items = lru_cache(CACHED_FORMS)(self._items_of)
        self.vocabulary = setup.vocabulary("ngrams", self._all_items, 3, settings.vocabulary_size)
        self._items.cache_clear()
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)

    def _items_of(self, form: str) -> list[str]:
        """A tab, which no form holds, marks the ends of the word."""
        marked = f"\t{(form := shortened(form)).lower()}\t"
        parts = _parts_of(len(marked) - 2, self.settings.longest, self.settings.inner)
        return [f"\t\t{_shape(form)}", *map(marked.__getitem__, parts)]

    def _all_items(self, example: Example) -> Iterator[str]:
        """Of an address, only the shape."""
        for word in example.words:
            yield from self._items(word.form)[: 1 if is_locator(word.form) else None]

    def _numbers_of(self, form: str) -> list[int]:
        return self.vocabulary.known(self._items_of(form))

    def encode_forms(self, forms: Sequence[str]) -> Arrays:
        return bags(list(map(self._numbers_of, forms)))

    def encode_for_training(self, batch: Batch) -> Arrays:
        """Each occurrence of a form drops other n-grams."""
        return bags([self._numbers(word.form) for word in batch.words])


@cache
def _parts_of(letters: int, longest: int, inner: tuple[int, ...]) -> list[slice]:
    """Prefixes, suffixes and inner n-grams, of a word with a mark at each end."""
    sizes = range(1, min(letters, longest) + 1)
    return [
        *(slice(size + 1) for size in sizes),
        *(slice(-size - 1, None) for size in sizes),
        *(slice(at, at + size) for size in inner for at in range(2, letters + 1 - size)),
    ]


def _shape(form: str) -> str:
    """`Aa` for Paris, `0.0` for 3.14."""
    if form.isascii() and form.isalpha() and form[1:].islower():
        return "Aa" if form[0].isupper() else "a"
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else "." for c in form
    )
    return "".join(kind for kind, _ in groupby(kinds))[:4]


@register_feature("cues")
class Cues(FormFeature):
    """For a segmenter: a unit's shape and spacing, and what the training data says of it."""

    Settings = CueSettings
    column = "cues"

    def __init__(self, name: str, settings: CueSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary("cues", _cues)
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)

    def _numbers_of(self, cues: str) -> list[int]:
        return self.vocabulary.known(cues.split())

    def encode_forms(self, forms: Sequence[str]) -> Arrays:
        return bags(list(map(self._numbers_of, forms)))

    def encode(self, batch: Batch) -> Arrays:
        distinct: dict[str, int] = {}
        units = cast(list[Unit], batch.words)
        rows = integers([distinct.setdefault(unit.cues, len(distinct)) for unit in units])
        return bags(list(map(self._numbers, distinct))) | {ROW_OF_WORD: rows}


def _cues(example: Example) -> Iterator[str]:
    return (cue for unit in cast(list[Unit], example.words) for cue in unit.cues.split())
