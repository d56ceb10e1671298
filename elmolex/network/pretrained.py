"""A pretrained transformer, which gives a vector to any stretch of a text."""

import hashlib
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

_PADDED_SUBWORDS = 1024
_EDGE_FLAGS = 2


class Passage(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]
    """The stretches that get a vector."""


class _Window(NamedTuple):
    passage: int
    subwords: list[int]
    kept: slice
    """The places whose states are used; the rest give context."""


class Pretrained:
    """Not a module, so that a network neither stores nor trains it unless it asks to."""

    cache: MutableMapping[bytes, bytes] | None = None

    def __init__(
        self,
        module: Any,
        tokenize: Callable[[str], Any],
        layers: Sequence[int],
        longest: int,
        identity: str,
    ) -> None:
        """`module` and `tokenize` come from `transformers`. `longest` counts special subwords."""
        self.module, self._tokenize, self._layers = module.eval(), tokenize, layers
        self._identity = identity
        sample = tokenize("a")
        inner = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        self._filler = sample.ids[inner[0]]
        self._room = longest - len(self._opening) - len(self._closing)
        self.size: int = module.config.hidden_size + _EDGE_FLAGS

    def layer_weights(self) -> list[nn.Parameter]:
        """All but the embeddings, most of whose rows a treebank never reads."""
        tables = {one.weight for one in self.module.modules() if isinstance(one, nn.Embedding)}
        return [weight for weight in self.module.parameters() if weight not in tables]

    def vectors(self, passages: Sequence[Passage]) -> Tensor:
        """`[spans, size]`: the mean of the layers at a span's first and last subword, and whether
        the span starts and ends where they do."""
        if self.cache is None:
            return torch.cat(self._compute(passages))
        keys = [hashlib.sha256(ascii((self._identity, *one)).encode()).digest() for one in passages]
        found = {key: self.cache.get(key) for key in keys}
        missing = {key: one for key, one in zip(keys, passages, strict=True) if not found[key]}
        for key, vectors in zip(missing, self._compute([*missing.values()]), strict=True):
            found[key] = self.cache[key] = vectors.half().cpu().numpy().tobytes()
        joined = bytearray().join(found[key] or b"" for key in keys)
        return torch.frombuffer(joined, dtype=torch.float16).view(-1, self.size).float()

    def _compute(self, passages: Sequence[Passage]) -> list[Tensor]:
        subwords = [self._subwords(passage.text) for passage in passages]
        windows = [w for i, (ids, _) in enumerate(subwords) for w in self._windows(i, ids)]
        states: list[list[Tensor]] = [[] for _ in passages]
        for window, output in zip(windows, self._run(windows), strict=True):
            states[window.passage].append(output[window.kept])
        return [
            _pooled(torch.cat(parts), offsets, np.array(passage.spans))
            for passage, (_, offsets), parts in zip(passages, subwords, states, strict=True)
        ]

    def _subwords(self, text: str) -> tuple[list[int], np.ndarray]:
        encoding = self._tokenize(text)
        inner = slice(len(self._opening), len(encoding.ids) - len(self._closing))
        # Some tokenizers count the space before a subword as part of it.
        offsets = [(a + text.startswith(" ", a), b) for a, b in encoding.offsets[inner]]
        # A tokenizer may drop a whole text, such as a lone zero-width space.
        return encoding.ids[inner] or [self._filler], np.array(offsets or [(0, 0)])

    def _windows(self, passage: int, subwords: list[int]) -> Iterator[_Window]:
        """A long text is read in overlapping parts, each subword with context on both sides."""
        margin = self._room // 8 if len(subwords) > self._room else 0
        step = self._room - 2 * margin
        for start in range(0, len(subwords), step):
            left, end = max(0, start - margin), min(start + step, len(subwords))
            first = len(self._opening) + start - left
            read = self._opening + subwords[left : end + margin] + self._closing
            yield _Window(passage, read, slice(first, first + end - start))

    def _run(self, windows: Sequence[_Window]) -> list[Tensor]:
        """Each window's `[subwords, size]`. Those of like length run together."""
        device = next(self.module.parameters()).device
        outputs: dict[int, Tensor] = {}
        waiting = sorted(range(len(windows)), key=lambda i: -len(windows[i].subwords))
        while waiting:
            width = len(windows[waiting[0]].subwords)
            count = max(1, _PADDED_SUBWORDS // width)
            group, waiting = waiting[:count], waiting[count:]
            rows = [windows[i].subwords for i in group]
            padded = torch.tensor([row + row[-1:] * (width - len(row)) for row in rows])
            mask = torch.arange(width) < torch.tensor(list(map(len, rows)))[:, None]
            states = self.module(
                input_ids=padded.to(device),
                attention_mask=mask.to(device).long(),
                output_hidden_states=True,
            ).hidden_states
            mean = torch.stack([states[layer] for layer in self._layers]).float().mean(0)
            outputs.update(zip(group, mean, strict=True))
        return [outputs[i] for i in range(len(windows))]


def _pooled(states: Tensor, offsets: np.ndarray, spans: np.ndarray) -> Tensor:
    """A span that the tokenizer dropped takes its neighbours' states."""
    starts, ends = np.maximum.accumulate(offsets).T
    first = np.searchsorted(ends, spans[:, 0], side="right").clip(max=len(ends) - 1)
    last = (np.searchsorted(starts, spans[:, 1]) - 1).clip(min=0)
    edges = np.stack([starts[first] >= spans[:, 0], ends[last] <= spans[:, 1]], axis=1)
    return torch.cat([(states[first] + states[last]) / 2, torch.from_numpy(edges).to(states)], 1)
