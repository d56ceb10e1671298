"""A graph's LSTMs and large products in int8, by ONNX Runtime's dynamic quantisation.

It is done at each start, so that a model stores its weights once, and only standard operators.

That scales a product's input by the least and the greatest value of the whole call. So each input
gets two more columns, which no weight reads, and which hold the extremes that it can reach. Then no
sentence has a say in how another is rounded.
"""

from math import inf
from typing import Any

import numpy as np

from elmolex.pipeline.neural.batch import Array, Arrays
from elmolex.store.graphs import Graph

FEATURE_RANGE = 2.5
"""Features have no extremes, but seldom go beyond this. A sentence where they do must run alone."""
_DOMAIN = "com.microsoft"
_LARGEST = 64
"""Without VNNI, a CPU adds two products with a byte in 16 bits, which larger weights saturate.

This is ONNX Runtime's `reduce_range`. It holds on every CPU, so that all get the same products.
"""
_FEWEST_WEIGHTS = 1 << 14
"""A smaller matrix gains too little."""
_SATURATED = 30 * np.array([[1, 1], [1, 1], [1, 1], [1, -1]], np.float32)
"""The biases of the gates i, o, f and c for two units whose states grow as fast as any can."""


def in_int8(model: Graph, nodes: list[Any], constants: Arrays, tables: Arrays) -> list[Any]:
    """The nodes to run in place of these. What they read is added to the constants."""
    rewriter = _Rewriter(model, constants)
    ranges = {one.name: FEATURE_RANGE for one in model.graph.input}
    ranges |= {name: float(np.abs(table).max()) for name, table in tables.items()}
    for node in nodes:
        given = [ranges.get(name, inf) for name in node.input] or [inf]
        ranges |= dict.fromkeys(node.output, _range_of(node.op_type, given))
        if node.op_type == "LSTM" and given[0] < inf:
            rewriter.lstm(node, given[0])
        elif _is_large_linear(node, constants) and given[0] < inf:
            rewriter.linear(node, given[0])
        else:
            rewriter.nodes.append(node)
    model.opset_import.add(domain=_DOMAIN, version=1)
    return rewriter.nodes


def _range_of(operator: str, given: list[float]) -> float:
    """How far from zero its result may be."""
    if operator in ("Cast", "Flatten", "Gather", "Reshape", "Transpose", "Unsqueeze"):
        return given[0]
    return {"LSTM": 1.001, "Add": sum(given), "Concat": max(given)}.get(operator, inf)


class _Rewriter:
    def __init__(self, model: Graph, constants: Arrays) -> None:
        self._model, self._constants = model, constants
        self._widened: dict[str, str] = {}
        self.nodes: list[Any] = []

    def linear(self, node: Any, limit: float) -> None:
        matrix, bias = self._constants[node.input[1]], node.input[2]
        inputs = self._with_extremes(node.input[0], matrix.shape[1], limit)
        weights = _rounded(np.pad(matrix, [(0, 0), (0, 2)]))
        product = self._add("DynamicQuantizeMatMul", inputs, *weights, bias)
        product.domain, product.output[:] = _DOMAIN, node.output

    def lstm(self, node: Any, limit: float) -> None:
        """Its states are the input of a product too. Two more units give them their extremes."""
        across, along, bias = (self._constants[name] for name in node.input[1:4])
        inputs, size = self._with_extremes(node.input[0], across.shape[2], limit), along.shape[2]
        (across, *first), (along, *second) = (_rounded(_widened(m)) for m in (across, along))
        gates = bias.reshape(-1, 4, size)
        bias = np.dstack([gates, [_SATURATED] * len(gates)]).reshape(len(bias), -1)
        lstm = self._add(
            "DynamicQuantizeLSTM", inputs, across, along, bias, "", "", "", "", *first, *second
        )
        lstm.domain = _DOMAIN
        lstm.attribute.extend(node.attribute)
        next(one for one in lstm.attribute if one.name == "hidden_size").i += 2
        start, end, axis = np.array([[0], [size], [-1]])
        self._add("Slice", lstm.output[0], start, end, axis).output[:] = node.output[:1]

    def _with_extremes(self, name: str, width: int, limit: float) -> str:
        if name not in self._widened:
            padded = self._add("Pad", name, np.array([0, 2]), "", np.array([-1])).output[0]
            extremes = np.array([*[0] * width, -limit, limit], np.float32)
            self._widened[name] = self._add("Add", padded, extremes).output[0]
        return self._widened[name]

    def _add(self, operator: str, *inputs: Any) -> Any:
        """Each input is a name, or a constant."""
        name = f"int8:{len(self.nodes)}"
        self.nodes.append(node := self._model.graph.node.add(op_type=operator, output=[name]))
        for place, one in enumerate(inputs):
            if not isinstance(one, str):
                self._constants[f"{name}:{place}"], one = one, f"{name}:{place}"
            node.input.append(one)
        return node


def _widened(matrix: Array) -> Array:
    """An LSTM's, for two more inputs, and two more units in each of the four gates."""
    gates = np.pad(matrix.reshape(4 * len(matrix), -1, matrix.shape[2]), [(0, 0), (0, 2), (0, 2)])
    return gates.reshape(len(matrix), -1, gates.shape[2])


def _rounded(matrix: Array) -> tuple[Array, Array, Array]:
    """`[..., outputs, inputs]` transposed, with a scale and a zero for each output."""
    scale = np.abs(matrix).max(-1).clip(min=1e-12) / _LARGEST
    values = np.rint(matrix / scale[..., None]).astype(np.int8).swapaxes(-1, -2)
    return values, scale, np.zeros_like(scale, np.int8)


def _is_large_linear(node: Any, constants: Arrays) -> bool:
    """Whether it is what a `torch.nn.Linear` with many weights becomes."""
    settings = {one.name: one.f or one.i for one in node.attribute}
    is_plain = node.op_type == "Gemm" and settings == {"alpha": 1, "beta": 1, "transB": 1}
    is_plain = is_plain and len(node.input) == 3 and all(one in constants for one in node.input[1:])
    return is_plain and constants[node.input[1]].size >= _FEWEST_WEIGHTS
