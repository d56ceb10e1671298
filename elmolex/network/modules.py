"""The torch side of features and heads. A module is built from its part, and sees only tensors."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from elmolex.errors import ElmolexError
from elmolex.pipeline.neural.parts import Part
from elmolex.pipeline.neural.vocabulary import Vocabulary

INITIAL_SPREAD = 0.1
Tensors = Mapping[str, Tensor]
_Layer = TypeVar("_Layer", bound=nn.Module)
_Maker = TypeVar("_Maker", bound=Callable[..., nn.Module])
_MAKERS: dict[type, Callable[..., Any]] = {}


class Layout(NamedTuple):
    """Between flat values, `[words, size]`, and padded ones, `[sentences, longest, size]`."""

    mask: Tensor
    places: Tensor
    sentence_of_word: Tensor
    position: Tensor
    mirror: Tensor

    def pad(self, flat: Tensor) -> Tensor:
        padded = flat.new_zeros(self.mask.numel(), flat.shape[1]).index_copy(0, self.places, flat)
        return padded.view(*self.mask.shape, -1)

    def flatten(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)

    def reverse(self, padded: Tensor) -> Tensor:
        """Reverse each sentence and leave its padding at the end, where it cannot leak."""
        return padded.flatten(0, 1).index_select(0, self.mirror).view_as(padded)


class EvenLayout(Layout):
    """Sentences of one length need no padding, which saves a graph half of its operators."""

    @classmethod
    def of(cls, values: Tensor) -> Layout:
        count, length, _ = values.shape
        places = torch.arange(count * length, device=values.device)
        mask = torch.ones(count, length, dtype=torch.bool, device=values.device)
        mirror = places.view_as(mask).flip(1).flatten()
        return cls(mask, places, places // length, places % length, mirror)

    def pad(self, flat: Tensor) -> Tensor:
        return flat.view(*self.mask.shape, -1)

    def flatten(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1)


class FeatureModule(nn.Module):
    """`forward` takes its feature's arrays by name, and gives `[words, size]`."""

    droppable = True
    """Whether training teaches the network to do without it."""
    spells = False
    """Whether a head on the first layer reads it directly."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size


class HeadModule(nn.Module):
    """It is built from its head, the width of the states that it reads, and a dropout rate."""

    own_rate: float | None = None
    """A learning rate for one that sends no gradient back. It is also clipped apart."""

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        """An ensemble blends `scores`. The other results are arguments of its own `follow_up`."""
        raise NotImplementedError

    def hardest(self, outputs: Tensors, targets: Tensors) -> list[int]:
        """The words for which `loss` needs targets that would cost too much for all."""
        return []

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        """Summed over the batch's words."""
        raise NotImplementedError


def module_of(part: type[Part]) -> Callable[[_Maker], _Maker]:
    """Register the module of a feature or head, and of its subclasses."""

    def add(maker: _Maker) -> _Maker:
        _MAKERS[part] = maker
        return maker

    return add


def module_for(part: Part, *arguments: object) -> Any:
    for kind in type(part).__mro__:
        if kind in _MAKERS:
            return _MAKERS[kind](part, *arguments)
    raise ElmolexError(f"'{part.name}' has no module: give it one with @module_of")


def is_exporting() -> bool:
    """A graph must serve inputs of every size, so Python may not look at their values or shapes."""
    return torch.jit.is_tracing() or torch.compiler.is_exporting()  # type: ignore[attr-defined]


def dense(input_size: int, size: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(dropout))


def bag_of(vocabulary: Vocabulary, size: int) -> nn.EmbeddingBag:
    bag = with_row_names(nn.EmbeddingBag(len(vocabulary), size, mode="sum"), vocabulary.rows)
    nn.init.normal_(bag.weight, std=INITIAL_SPREAD)
    return bag


def bag_sums(
    table: Tensor, items: Tensor, offsets: Tensor, weights: Tensor | None = None
) -> Tensor:
    """The sum of each bag's rows. `weights` are for dropout."""
    if not is_exporting():
        return nn.functional.embedding_bag(
            items, table, offsets, mode="sum", per_sample_weights=weights
        )
    # Exported, that would be a loop over the bags.
    starts = offsets.new_zeros(items.shape[0] + 1).scatter_add(0, offsets, torch.ones_like(offsets))
    return group_sums(table[items], starts.cumsum(0)[:-1] - 1, offsets.shape[0])


def group_sums(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    blank = rows.new_zeros(count, rows.shape[1])
    if is_exporting():
        return _AddRows.apply(blank, groups[:, None], rows)
    return blank.index_add(0, groups, rows)


class _AddRows(torch.autograd.Function):
    """Exported, `index_add` does not add where an index is repeated, and `scatter_add` is slow."""

    @staticmethod
    def forward(context: object, sums: Tensor, places: Tensor, rows: Tensor) -> Tensor:
        return sums.index_add(0, places[:, 0], rows)

    @staticmethod
    def symbolic(graph: Any, sums: Any, places: Any, rows: Any) -> Any:
        return graph.op("ScatterND", sums, places, rows, reduction_s="add")


def with_row_names(layer: _Layer, names: Iterable[Hashable]) -> _Layer:
    """Note what each row of a layer's weights is for, so that it can follow its item."""
    vars(layer)["row_names"] = list(names)
    return layer


def row_names(layer: nn.Module) -> list[Hashable]:
    return vars(layer).get("row_names", [])
