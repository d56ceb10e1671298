"""A stored network's modules as ONNX graphs, which hold none of its weights."""

import io
import warnings
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from elmolex.lexicon.lexicon import Lexicon
from elmolex.lexicon.vectors import Vectors
from elmolex.network.ensemble import Ensemble, tensors
from elmolex.network.modules import Tensors
from elmolex.network.stored import load_network
from elmolex.pipeline.neural.batch import Batch, Example, within
from elmolex.pipeline.neural.ensemble import SCORES
from elmolex.pipeline.neural.parts import ROW_OF_WORD
from elmolex.segmentation.units import Unit
from elmolex.store.folder import GRAPHS
from elmolex.store.graphs import MAIN, member_prefix, write_graph

_OPSET = 18


class _Function(nn.Module):
    """A part of a network. Its weights keep the names that they are stored under."""

    def __init__(
        self, ensemble: Ensemble, names: Collection[str], function: Callable[[Tensors], Tensors]
    ) -> None:
        super().__init__()
        self.members, self._names, self._function = ensemble.members, names, function

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._function(dict(zip(self._names, inputs, strict=True))).values())


def export_graphs(folder: Path, vectors: Vectors | None) -> None:
    """For networks whose parts are all built in and read no other network."""
    ensemble = load_network(folder, vectors).requires_grad_(False)
    (folder / GRAPHS).mkdir()
    for number in range(len(ensemble.networks)):
        _export_member(ensemble, number, folder / GRAPHS)


def _export_member(ensemble: Ensemble, number: int, folder: Path) -> None:
    network, codec = ensemble.networks[number], ensemble.codec

    def export(name: str, function: Callable[[Tensors], Tensors], inputs: Tensors) -> Tensors:
        outputs, stream = function(inputs), io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter takes a tenth of a second where the newer takes several.
            torch.onnx.export(
                _Function(ensemble, list(inputs), function).eval(),
                tuple(inputs.values()),
                stream,  # type: ignore[arg-type]
                input_names=list(inputs),
                output_names=list(outputs),
                opset_version=_OPSET,
                dynamo=False,
                export_params=False,
                do_constant_folding=False,
                dynamic_axes={key: _free_axes(key, one) for key, one in inputs.items()},
            )
        write_graph(folder / f"{member_prefix(number)}{name}.onnx", stream.getvalue())
        return outputs

    sentence = Example([Unit("_", form) for form in ("a", "few", "short", "words")], Lexicon())
    inputs = tensors(codec.inputs(Batch([sentence])), ensemble.device)
    for name, feature in network.features.items():
        arrays = within(f"features.{name}", inputs)
        arrays.pop(ROW_OF_WORD, None)
        export(f"features.{name}", partial(_named, "vectors", feature), arrays)
    words = {f"features.{name}": one[None] for name, one in network.embed(inputs).items()}
    styles = {"styles": inputs["styles"]} if codec.styles else {}
    outputs = export(MAIN, network, words | styles)
    for name, head in codec.heads.items():
        if head.sample_query:
            given = within(name, outputs) | tensors(head.sample_query, ensemble.device)
            given.pop(SCORES, None)
            module: Any = network.heads[name]
            export(f"heads.{name}", partial(_named, SCORES, module.follow_up), given)


def _named(name: str, function: Callable[..., Tensor], inputs: Tensors) -> Tensors:
    return {name: function(**inputs)}


def _free_axes(name: str, values: Tensor) -> list[int]:
    """All but the width of a vector may have any size."""
    return list(range(values.dim() - values.is_floating_point()))
