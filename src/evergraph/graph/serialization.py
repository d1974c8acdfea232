"""Operations and graphs as protocol buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorboard.compat.proto import attr_value_pb2, graph_pb2, node_def_pb2, tensor_shape_pb2

from evergraph.graph.dtypes import DType
from evergraph.graph.shapes import Dims
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.platform.version import GRAPH_DEF_VERSION

if TYPE_CHECKING:
    from evergraph.graph.graph import Graph
    from evergraph.graph.operation import Operation

_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}
_KINDS = {str: "string", bool: "bool", int: "int", float: "float", DType: "type", tuple: "shape"}


def _kind(op: Operation, name: str) -> str:
    signature, value = op.op_def, op.attrs[name]
    if signature and name in signature.attrs:
        return signature.attrs[name].kind
    if isinstance(value, list):
        return f"list({_KINDS.get(type(value[0]), 'shape') if value else 'int'})"
    return _KINDS.get(type(value), "shape" if value is None else "tensor")


def shape_to_proto(dims: Dims) -> Any:
    if dims is None:
        return tensor_shape_pb2.TensorShapeProto(unknown_rank=True)
    return tensor_shape_pb2.TensorShapeProto(dim=[{"size": -1 if size is None else size} for size in dims])


def _public(op: Operation, kind: str, value: Any) -> Any:
    if kind == "string":
        return value.encode(errors="surrogateescape")
    if kind == "shape":
        return shape_to_proto(value)
    if kind == "tensor":
        return make_tensor_proto(value, op.attrs.get("dtype"))
    if kind == "func":
        return attr_value_pb2.NameAttrList(name=getattr(value, "name", value))
    return value


def public_attribute(op: Operation, name: str) -> Any:
    kind, value = _kind(op, name), op.attrs[name]
    if kind.startswith("list("):
        return [_public(op, kind[5:-1], item) for item in value]
    return _public(op, kind, value)


def _attribute_to_proto(op: Operation, name: str) -> Any:
    kind, value = _kind(op, name), public_attribute(op, name)
    if not kind.startswith("list("):
        stored = value.as_datatype_enum if kind == "type" else value
        return attr_value_pb2.AttrValue(**{_FIELDS.get(kind, kind): stored})
    kind = kind[5:-1]
    items = [item.as_datatype_enum for item in value] if kind == "type" else value
    return attr_value_pb2.AttrValue(list={_FIELDS.get(kind, kind): items})


def node_to_proto(op: Operation, add_shapes: bool = False) -> Any:
    inputs = [tensor.name if tensor.value_index else tensor.op.name for tensor in op.inputs]
    inputs += ["^" + control.name for control in op.control_inputs]
    node = node_def_pb2.NodeDef(name=op.name, op=op.type, input=inputs, device=op.device)
    for name in op.attrs:
        node.attr[name].CopyFrom(_attribute_to_proto(op, name))
    if add_shapes and op.outputs:
        node.attr["_output_shapes"].list.shape.extend(shape_to_proto(out.dims) for out in op.outputs)
    return node


def graph_to_proto(graph: Graph, add_shapes: bool = False) -> Any:
    proto = graph_pb2.GraphDef(versions={"producer": GRAPH_DEF_VERSION})
    proto.node.extend(node_to_proto(op, add_shapes) for op in graph.get_operations())
    return proto
