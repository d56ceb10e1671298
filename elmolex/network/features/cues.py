"""For a segmenter: a unit's shape and spacing, and what the training data says of it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from torch import Tensor, nn

from elmolex.network.batch import CACHED_FORMS, Batch, Example
from elmolex.network.features.base import Feature
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.segmentation.units import Unit
from elmolex.store.network_settings import CueSettings

_INITIAL_SPREAD = 0.1


class CueFeature(Feature):
    droppable = False

    def __init__(self, settings: CueSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get("cues", _cues)
        self._numbers = lru_cache(CACHED_FORMS)(self._numbers_of)
        self.embedding = nn.EmbeddingBag(len(self.vocabulary), self.size, mode="sum")
        with_row_names(self.embedding, self.vocabulary.rows)
        nn.init.normal_(self.embedding.weight, std=_INITIAL_SPREAD)

    def _numbers_of(self, cues: str) -> list[int]:
        return self.vocabulary.known(cues.split())

    def arrays(self, batch: Batch) -> list[Tensor]:
        distinct: dict[str, int] = {}
        units = cast(list[Unit], batch.words)
        places = [distinct.setdefault(unit.cues, len(distinct)) for unit in units]
        return [*batch.bags(list(map(self._numbers, distinct))), batch.tensor(places)]

    def forward(self, cues: Tensor, offsets: Tensor, bag_of_unit: Tensor) -> Tensor:
        return self.embedding(cues, offsets).index_select(0, bag_of_unit)


def _cues(example: Example) -> Iterator[str]:
    return (cue for unit in cast(list[Unit], example.words) for cue in unit.cues.split())
