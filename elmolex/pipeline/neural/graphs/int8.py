"""A graph's LSTMs and large products in int8, by ONNX Runtime's dynamic quantisation.

It is done at each start, so that a model stores its weights once, and only standard operators.
"""

from typing import Any

import numpy as np

from elmolex.pipeline.neural.batch import Array, Arrays
from elmolex.store.graphs import Graph

_DOMAIN = "com.microsoft"
_LARGEST = 64
"""Without VNNI, a CPU adds two products with a byte in 16 bits, which larger weights saturate.

This is ONNX Runtime's `reduce_range`. It holds on every CPU, so that all get the same products.
"""
_FEWEST_WEIGHTS = 1 << 14
"""A smaller matrix gains too little."""


def use_int8(model: Graph, nodes: list[Any], constants: Arrays) -> None:
    """Change the nodes, and add the constants that they then read."""

    def rounded(name: str, matrix: Array) -> tuple[str, str, str]:
        """`[..., outputs, inputs]`, stored transposed, with a scale and a zero for each output."""
        scale = np.abs(matrix).max(-1).clip(min=1e-12) / _LARGEST
        values = np.rint(matrix / scale[..., None]).astype(np.int8).swapaxes(-1, -2)
        names = f"{name}:int8", f"{name}:scale", f"{name}:zero"
        constants.update(zip(names, (values, scale, np.zeros_like(scale, np.int8)), strict=True))
        return names

    for node in nodes:
        if node.op_type == "LSTM":
            states, *matrices, bias = node.input[:4]
            (across, *first), (along, *second) = (rounded(m, constants[m]) for m in matrices)
            # Each LSTM starts from zeros, which is the default.
            node.input[:] = [states, across, along, bias, "", "", "", "", *first, *second]
            node.op_type, node.domain = "DynamicQuantizeLSTM", _DOMAIN
        elif _is_linear(node, constants) and constants[node.input[1]].size >= _FEWEST_WEIGHTS:
            states, matrix, bias = node.input
            node.input[:] = [states, *rounded(matrix, constants[matrix]), bias]
            node.op_type, node.domain = "DynamicQuantizeMatMul", _DOMAIN
            del node.attribute[:]
    model.opset_import.add(domain=_DOMAIN, version=1)


def _is_linear(node: Any, constants: Arrays) -> bool:
    """Whether it is what `torch.nn.Linear` becomes."""
    settings = {one.name: one.f or one.i for one in node.attribute}
    is_plain = node.op_type == "Gemm" and settings == {"alpha": 1, "beta": 1, "transB": 1}
    return is_plain and len(node.input) == 3 and all(one in constants for one in node.input[1:])
