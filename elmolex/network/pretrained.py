"""A pretrained transformer, which gives a vector to any stretch of a text."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from elmolex.network.feature_cache import FeatureCache
from elmolex.network.quantised import VnniProduct, fastest_product, quantise
from elmolex.pipeline.neural.features.context import Passage

_EDGE_FLAGS = 2
# Shows the usual range of each dimension, which depends little on the text.
_RANGE_SAMPLE = (
    "On 3 May, the old ferry (which nobody had repaired) didn't leave the harbour.",
    "¿Por qué no vinieron tus hermanas? Ne tudtuk, hogy mikor indul a következő vonat.",
    "Вчера мы долго гуляли по городу. ذهب الولد إلى المدرسة صباحا",
    "今天的天气很好。Tôi thích đọc sách. Yarın erken kalkacağız!",
)


class _Window(NamedTuple):
    passage: int
    subwords: list[int]
    kept: slice
    """The places whose states are used; the rest give context."""


class _Batching(NamedTuple):
    subwords: int
    """In one pass, padding included."""
    width_step: int


# A CPU pays for every padded subword and has a small cache. A GPU pays for every pass.
ON_CPU, ON_GPU = _Batching(512, 4), _Batching(16_384, 32)


class Pretrained:
    """Not a module, so that a network neither stores nor trains it unless it asks to."""

    cache: FeatureCache | None = None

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
        self._identity, self._longest = identity, longest
        sample = tokenize("a")
        inner = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        self._filler = sample.ids[inner[0]]
        self._room = longest - len(self._opening) - len(self._closing)
        self.size: int = module.config.hidden_size + _EDGE_FLAGS

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def layer_weights(self) -> list[nn.Parameter]:
        """All but the embeddings, most of whose rows a treebank never reads."""
        tables = {one.weight for one in self.module.modules() if isinstance(one, nn.Embedding)}
        return [weight for weight in self.module.parameters() if weight not in tables]

    def compute_in(self, dtype: torch.dtype) -> None:
        """Once only. Vectors of different precision do not share a cache entry."""
        self._identity += f" {dtype}"
        if dtype != torch.int8:
            self.module.to(dtype)
            return
        product = fastest_product() or VnniProduct
        self._identity += f" {product.largest_weight}"
        windows = (w for text in _RANGE_SAMPLE for w in self._windows(0, self._subwords(text)[0]))
        quantise(self.module, product, lambda: self._run([*windows]))

    def vectors(self, passages: Sequence[Passage]) -> Tensor:
        """`[spans, size]`: the mean of the layers at a span's first and last subword, and whether
        the span starts and ends where they do."""
        if self.cache is None:
            with torch.set_grad_enabled(self.module.training and torch.is_grad_enabled()):
                return torch.cat(self._compute(passages))
        keys = [hashlib.sha256(ascii((self._identity, *one)).encode()).digest() for one in passages]
        found = {key: self.cache.get(key) for key in keys}
        missing = {key: one for key, one in zip(keys, passages, strict=True) if not found[key]}
        # The key names the module's own precision, so training's mixed precision must not apply.
        with torch.autocast(self.device.type, enabled=False):
            computed = self._compute([*missing.values()])
        for key, vectors in zip(missing, computed, strict=True):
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
        """Each window's `[subwords, size]`. Those of one width run together."""
        # A window's own length sets its padding. Other padding would change the last bit of some
        # sums, and rounding to int8 magnifies that.
        subwords, step = ON_CPU if self.device.type == "cpu" else ON_GPU
        widths = [min(len(w.subwords) + -len(w.subwords) % step, self._longest) for w in windows]
        outputs: dict[int, Tensor] = {}
        order = sorted(range(len(windows)), key=widths.__getitem__)
        for width, waiting in groupby(order, widths.__getitem__):
            while group := list(islice(waiting, max(1, subwords // width))):  # noqa: B031
                means = self._layer_mean([windows[i].subwords for i in group], width)
                outputs.update(zip(group, means, strict=True))
        return [outputs[i] for i in range(len(windows))]

    def _layer_mean(self, rows: Sequence[list[int]], width: int) -> Tensor:
        device = self.device
        padded = torch.tensor([row + row[-1:] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor(list(map(len, rows)))[:, None]
        states = self.module(
            input_ids=padded.to(device),
            attention_mask=mask.to(device).long(),
            output_hidden_states=True,
        ).hidden_states
        return torch.stack([states[layer] for layer in self._layers]).float().mean(0)


def _pooled(states: Tensor, offsets: np.ndarray, spans: np.ndarray) -> Tensor:
    """A span that the tokenizer dropped takes its neighbours' states."""
    starts, ends = np.maximum.accumulate(offsets).T
    first = np.searchsorted(ends, spans[:, 0], side="right").clip(max=len(ends) - 1)
    last = (np.searchsorted(starts, spans[:, 1]) - 1).clip(min=0)
    edges = np.stack([starts[first] >= spans[:, 0], ends[last] <= spans[:, 1]], axis=1)
    return torch.cat([(states[first] + states[last]) / 2, torch.from_numpy(edges).to(states)], 1)
