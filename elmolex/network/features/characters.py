"""A word's spelling, read by a CNN or a BiLSTM. Each distinct form is read once."""

from bisect import bisect_right
from itertools import pairwise

import torch
from torch import Tensor, nn

from elmolex.network.modules import FeatureModule, is_exporting, module_of, with_row_names
from elmolex.pipeline.neural.features.spelling import BOUNDARY, Characters
from elmolex.store.network_settings import CharacterSettings

_BOUNDARIES = 2
# Forms are padded in groups, up to these lengths.
_LENGTH_CLASSES = (4, 7, 10, 14)
_FORMS_AT_ONCE = 256
# In bf16 each new shape needs a new kernel, so training keeps to few of them.
_LENGTH_CLASSES_IN_BF16, _FORMS_STEP_IN_BF16 = (5, 9), 16


@module_of(Characters)
class CharacterModule(FeatureModule):
    spells = True

    def __init__(self, feature: Characters) -> None:
        settings, vocabulary = feature.settings, feature.vocabulary
        super().__init__(settings.size)
        self.embedding = nn.Embedding(len(vocabulary) + 1, settings.embedding_size)
        with_row_names(self.embedding, [BOUNDARY, *vocabulary.rows])
        self.reader = _Convolution(settings) if settings.kind == "cnn" else _Recurrence(settings)
        self._trains_in_bf16 = False

    def train_in_bf16(self) -> None:
        """For a CPU. The weights stay in fp32."""
        self._trains_in_bf16 = isinstance(self.reader, _Recurrence)

    @property
    def _in_bf16(self) -> bool:
        return self.training and self._trains_in_bf16

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """The forms come shortest first. A graph cannot group them, and reads them all at once."""
        if is_exporting():
            return self._read(characters, lengths)
        sizes, vectors = lengths.tolist(), []
        classes = _LENGTH_CLASSES_IN_BF16 if self._in_bf16 else _LENGTH_CLASSES
        ends = [bisect_right(sizes, longest + _BOUNDARIES) for longest in classes]
        for first, last in pairwise([0, *ends, len(sizes)]):
            for start in range(first, last, _FORMS_AT_ONCE):
                rows = slice(start, min(start + _FORMS_AT_ONCE, last))
                vectors.append(self._read(characters[rows, : max(sizes[rows])], lengths[rows]))
        return torch.cat(vectors)

    def _read(self, characters: Tensor, lengths: Tensor) -> Tensor:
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
