"""A word's spelling, read by a CNN or a BiLSTM. Each distinct form is read once."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice

import torch
from torch import Tensor, nn

from elmolex.network.batch import CACHED_FORMS, Batch
from elmolex.network.features.base import Feature, shortened
from elmolex.network.vocabulary import Vocabularies, with_row_names
from elmolex.store.network_settings import CharacterSettings

_BOUNDARY = 0
# Forms are padded in groups, up to these lengths.
_LENGTH_CLASSES = (4, 7, 10, 14)
_FORMS_AT_ONCE = 256
# In bf16 each new shape needs a new kernel, so training keeps to few of them.
_LENGTH_CLASSES_IN_BF16, _FORMS_STEP_IN_BF16 = (5, 9), 16


class CharacterFeature(Feature):
    def __init__(self, settings: CharacterSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get(
            "characters", lambda example: "".join(word.form for word in example.words), min_count=2
        )
        self._spelling = lru_cache(CACHED_FORMS)(self._spell)
        self.embedding = nn.Embedding(len(self.vocabulary) + 1, settings.embedding_size)
        with_row_names(self.embedding, [_BOUNDARY, *self.vocabulary.rows])
        self.reader = _Convolution(settings) if settings.kind == "cnn" else _Recurrence(settings)
        self._trains_in_bf16 = False

    def train_in_bf16(self) -> None:
        """For a CPU. The weights stay in fp32."""
        self._trains_in_bf16 = isinstance(self.reader, _Recurrence)

    @property
    def _in_bf16(self) -> bool:
        return self.training and self._trains_in_bf16

    def _spell(self, form: str) -> list[int]:
        return [_BOUNDARY, *(n + 1 for n in self.vocabulary.numbers(shortened(form))), _BOUNDARY]

    def embed(self, batch: Batch) -> Tensor:
        return batch.by_form(self._read)

    def _read(self, forms: list[str], batch: Batch) -> Tensor:
        return torch.cat([self(*arrays) for arrays in self._arrays_by_length(forms, batch)])

    def _arrays_by_length(self, forms: list[str], batch: Batch) -> Iterator[tuple[Tensor, Tensor]]:
        classes = _LENGTH_CLASSES_IN_BF16 if self._in_bf16 else _LENGTH_CLASSES
        for _, group in groupby(forms, lambda form: bisect_left(classes, len(form))):
            while spellings := list(map(self._spelling, islice(group, _FORMS_AT_ONCE))):  # noqa: B031
                yield batch.ragged(spellings, _BOUNDARY), batch.tensor(list(map(len, spellings)))

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        if not self._in_bf16:
            return self.reader(self.embedding(characters), lengths)
        spare = -len(lengths) % _FORMS_STEP_IN_BF16
        embedded = self.embedding(nn.functional.pad(characters, (0, 0, 0, spare)))
        with torch.autocast("cpu", torch.bfloat16):
            vectors = self.reader(embedded, nn.functional.pad(lengths, (0, spare), value=1))
        return vectors[: len(lengths)]


class _Convolution(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.window = settings.window
        self.filters = nn.Conv1d(settings.embedding_size, settings.size, settings.window)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """`[forms, characters, embedding]` to `[forms, size]`"""
        padding = torch.arange(embedded.shape[1], device=lengths.device) >= lengths[:, None, None]
        letters = embedded.transpose(1, 2).masked_fill(padding, 0)
        windows = self.filters(nn.functional.pad(letters, (0, self.window - 1)))
        return windows.masked_fill(padding, -torch.inf).amax(2).tanh()


class _Recurrence(nn.Module):
    """Two LSTMs on padded tensors, which take the fused kernel where packed ones do not."""

    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.rightward = nn.LSTM(settings.embedding_size, settings.size // 2)
        self.leftward = nn.LSTM(settings.embedding_size, settings.size // 2)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """`[forms, characters, embedding]` to `[forms, size]`"""
        count, width, _ = embedded.shape
        forms = torch.arange(count, device=lengths.device)
        steps = torch.arange(width, device=lengths.device)[:, None]
        last = (lengths - 1) * count + forms
        embedded = embedded.to(next(self.parameters()).dtype)
        states = []
        for lstm, order in ((self.rightward, steps), (self.leftward, (lengths - 1 - steps).abs())):
            letters = embedded.flatten(0, 1).index_select(0, (forms * width + order).flatten())
            states.append(
                lstm(letters.view(width, count, -1))[0].flatten(0, 1).index_select(0, last)
            )
        return torch.cat(states, dim=1).float()
