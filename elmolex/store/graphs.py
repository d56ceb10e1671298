"""A network's graphs on disk: standard ONNX, whose weights are inputs that go by their names.

They are read with a schema of only those fields of ONNX that plain arithmetic needs. So a graph
with anything else, such as an outside file, a function or a subgraph, is known and refused.
"""

from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from elmolex.errors import ElmolexError

Graph = Any
"""An ONNX `ModelProto`."""
MAIN = "score"
"""The graph of the encoder and heads. Others are called `features.NAME` and `heads.NAME`."""

# Each field's number and type. A list stands for a repeated field.
_SCHEMA: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Model": {"ir_version": (1, "int64"), "graph": (7, "Graph"), "opset_import": (8, ["Opset"])},
    "Opset": {"domain": (1, "string"), "version": (2, "int64")},
    "Graph": {
        "node": (1, ["Node"]), "name": (2, "string"), "initializer": (5, ["Tensor"]),
        "input": (11, ["Value"]), "output": (12, ["Value"]),
    },
    "Node": {
        "input": (1, ["string"]), "output": (2, ["string"]), "op_type": (4, "string"),
        "attribute": (5, ["Attribute"]), "domain": (7, "string"),
    },
    "Attribute": {
        "name": (1, "string"), "f": (2, "float"), "i": (3, "int64"), "s": (4, "bytes"),
        "t": (5, "Tensor"), "ints": (8, ["int64"]), "type": (20, "int32"),
    },
    "Tensor": {
        "dims": (1, ["int64"]), "data_type": (2, "int32"), "name": (8, "string"),
        "raw_data": (9, "bytes"),
    },
    "Value": {"name": (1, "string"), "type": (2, "Type")},
    "Type": {"tensor_type": (1, "TensorType")},
    "TensorType": {"elem_type": (1, "int32"), "shape": (2, "Shape")},
    "Shape": {"dim": (1, ["Dimension"])},
    "Dimension": {"dim_value": (1, "int64"), "dim_param": (2, "string")},
}  # fmt: skip


def _model_class() -> Any:
    file, kinds = descriptor_pb2.FileDescriptorProto(name="graphs"), descriptor_pb2
    for message, fields in _SCHEMA.items():
        added = file.message_type.add(name=message)
        for name, (number, kind) in fields.items():
            field = added.field.add(name=name, number=number)
            if isinstance(kind, list):
                field.label, [kind] = kinds.FieldDescriptorProto.LABEL_REPEATED, kind
            if kind in _SCHEMA:
                field.type_name = kind
            else:
                field.type = kinds.FieldDescriptorProto.Type.Value(f"TYPE_{kind.upper()}")
    (pool := descriptor_pool.DescriptorPool()).Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


Model = _model_class()


def member_prefix(number: int) -> str:
    """Before the names of the graphs of an ensemble's member."""
    return f"members.{number}." if number else ""


def read_graph(path: Path) -> Graph:
    try:
        model = Model.FromString(path.read_bytes())
    except DecodeError:
        raise ElmolexError(f"{path}: not an ONNX graph; copy the model again") from None
    size = model.ByteSize()
    model.DiscardUnknownFields()
    if model.ByteSize() != size:
        cause = "it holds more than plain operators and their numbers, such as an outside file"
        raise ElmolexError(f"{path}: refused: {cause}")
    if any(one.domain for one in (*model.graph.node, *model.opset_import)):
        raise ElmolexError(f"{path}: refused: it names a custom operator")
    return model


def write_graph(path: Path, exported: bytes) -> None:
    """Without the exporter's notes, which may tell where it ran, and its long inner names."""
    model = Model.FromString(exported)
    model.DiscardUnknownFields()
    names = {one.name: one.name for one in (*model.graph.input, *model.graph.output)} | {"": ""}
    for node in model.graph.node:
        for values in (node.input, node.output):
            values[:] = [names.setdefault(name, str(len(names))) for name in values]
    path.write_bytes(model.SerializeToString())
