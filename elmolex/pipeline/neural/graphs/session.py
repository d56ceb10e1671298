"""A stored graph, joined with its weights and ready to run."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from elmolex.errors import ElmolexError
from elmolex.pipeline.neural.batch import Array, Arrays
from elmolex.pipeline.neural.graphs.int8 import in_int8
from elmolex.store.graphs import Graph, Model, read_graph

_TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7, "bool": 9, "float64": 11}
"""ONNX's number for each."""
_LEVELS = onnxruntime.GraphOptimizationLevel
_ONLY_FATAL = 4


class Session:
    """It runs in its caller's thread, so that threads may share it, and a fork may keep it."""

    def __init__(self, path: Path, weights: Mapping[str, Array], int8: bool = False) -> None:
        model, self._path, self.is_int8 = read_graph(path), path, int8
        try:
            self._session = _start(_joined(model, weights, int8), _LEVELS.ORT_ENABLE_EXTENDED)
        # ONNX Runtime's errors have no base class of their own.
        except Exception as error:
            cause = "it does not fit the rest of the model; copy the whole folder again"
            raise ElmolexError(f"{path}: {cause}") from error
        names = [one.name for one in self._session.get_inputs()]
        self._tables = {name: weights[name] for name in names if name in weights}
        self._inputs = [name for name in names if name not in weights]
        self.outputs = [one.name for one in self._session.get_outputs()]

    def __call__(self, arrays: Mapping[str, Array]) -> list[Array]:
        try:
            given = {name: arrays[name] for name in self._inputs}
            return self._session.run(self.outputs, given | self._tables)
        except Exception as error:
            raise ElmolexError(f"{self._path}: cannot be run: {error!r}") from error


def _joined(model: Graph, weights: Mapping[str, Array], int8: bool) -> Graph:
    """All that follows from the weights alone is computed now, and becomes the graph's own."""
    graph, outputs = model.graph, [one.name for one in model.graph.output]
    early, late, known = list[Any](), list[Any](), {*weights, ""}
    for node in graph.node:
        if node.op_type == "LSTM":
            # Each starts from zeros, which is the default.
            del node.input[4:]
        if is_early := known.issuperset(node.input):
            known.update(node.output)
        (early if is_early else late).append(node)
    # An embedding table stays an input, which is read in place and never copied.
    tables = _inputs_of(node for node in late if node.op_type == "Gather")
    constants = {name: one for name, one in weights.items() if name not in tables}
    if wanted := sorted(known.intersection([*_inputs_of(late), *outputs]) - {*weights, ""}):
        once = _start(_model(model, early, wanted, {}), _LEVELS.ORT_DISABLE_ALL)
        values = once.run(wanted, {one.name: weights[one.name] for one in once.get_inputs()})
        constants.update(zip(wanted, values, strict=True))
    if int8:
        late = in_int8(model, late, constants, {n: weights[n] for n in tables if n in weights})
    return _model(model, late, outputs, constants)


def _inputs_of(nodes: Iterable[Any]) -> set[str]:
    return {name for node in nodes for name in node.input}


def _model(like: Graph, nodes: list[Any], outputs: Collection[str], constants: Arrays) -> Graph:
    """With only what the outputs need."""
    needed, kept = set(outputs), []
    for node in reversed(nodes):
        if not needed.isdisjoint(filter(None, node.output)):
            needed.update(node.input)
            kept.append(node)
    model = Model(ir_version=like.ir_version, opset_import=like.opset_import)
    model.graph.node.extend(reversed(kept))
    inputs = needed - constants.keys()
    model.graph.input.extend(one for one in like.graph.input if one.name in inputs)
    for name in outputs:
        model.graph.output.add(name=name)
    for name in sorted(needed & constants.keys()):
        values = np.asarray(constants[name])
        model.graph.initializer.add(
            name=name,
            dims=values.shape,
            data_type=_TYPES[values.dtype.name],
            raw_data=values.tobytes(),
        )
    return model


def _start(model: Graph, level: object) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.graph_optimization_level = 1, level
    options.log_severity_level = _ONLY_FATAL
    # These would keep the memory of the longest sentence, and a plan for every length.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers, enable_fallback=False
    )
