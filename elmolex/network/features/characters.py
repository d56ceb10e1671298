"""A word's spelling, read by a CNN or a BiLSTM. Each distinct form in a batch is read once."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from elmolex.network.batch import Batch
from elmolex.network.features.base import Feature, shortened
from elmolex.network.settings import CharacterSettings
from elmolex.network.vocabulary import Vocabularies

_BOUNDARY = 0


class CharacterFeature(Feature):
    def __init__(self, settings: CharacterSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.size = settings.size
        self.vocabulary = vocabularies.get(
            "characters", lambda example: "".join(word.form for word in example.words), min_count=2
        )
        self.embedding = nn.Embedding(len(self.vocabulary) + 1, settings.embedding_size)
        self.reader = _Convolution(settings) if settings.kind == "cnn" else _Recurrence(settings)

    def forward(self, batch: Batch) -> Tensor:
        forms, of_words = batch.types
        numbered = (self.vocabulary.numbers(shortened(form)) for form in forms)
        spellings = [[_BOUNDARY, *(n + 1 for n in numbers), _BOUNDARY] for numbers in numbered]
        embedded = self.embedding(batch.ragged(spellings, _BOUNDARY))
        read = self.reader(embedded, batch.tensor([len(spelling) for spelling in spellings]))
        return read.index_select(0, of_words)


class _Convolution(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.window = settings.window
        self.filters = nn.Conv1d(settings.embedding_size, settings.size, settings.window)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """`[forms, characters, embedding]` to `[forms, size]`"""
        padding = (torch.arange(embedded.shape[1], device=lengths.device) >= lengths[:, None])[
            :, None
        ]
        letters = embedded.transpose(1, 2).masked_fill(padding, 0)
        windows = self.filters(nn.functional.pad(letters, (0, self.window - 1)))
        return windows.masked_fill(padding, -torch.inf).amax(2).tanh()


class _Recurrence(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.lstm = nn.LSTM(settings.embedding_size, settings.size // 2, bidirectional=True)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """`[forms, characters, embedding]` to `[forms, size]`"""
        packed = pack_padded_sequence(embedded, lengths.cpu(), True, enforce_sorted=False)
        _, (last_states, _) = self.lstm(packed)
        return torch.cat(last_states.unbind(), dim=1)
