"""Operations, graphs and the functions that they call, as protocol buffers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from tensorboard.compat.proto import graph_pb2, node_def_pb2, op_def_pb2

from evergraph.graph.attribute_protos import write_attribute, write_attributes
from evergraph.graph.function import FunctionGraph
from evergraph.graph.graph import Graph
from evergraph.graph.naming import Naming
from evergraph.graph.operation import Operation
from evergraph.graph.signatures import REQUIRED, Argument, group_by_argument, signature_of
from evergraph.graph.tensor import Tensor
from evergraph.platform.version import GRAPH_DEF_VERSION


def _input_name(tensor: Tensor) -> str:
    return tensor.name if tensor.value_index else tensor.op.name


def _write_node(node: Any, op: Operation, inputs: Iterable[str], library: _Library | None) -> None:
    node.name, node.op, node.device = op.name, op.type, op.device
    node.input.extend([*inputs, *("^" + control.name for control in op.control_inputs)])
    write_attributes(node, op, library.add if library else lambda function: function.name)


def node_to_proto(op: Operation) -> Any:
    node = node_def_pb2.NodeDef()
    _write_node(node, op, map(_input_name, op.inputs), None)
    return node


def graph_to_proto(graph: Graph, add_shapes: bool = False) -> Any:
    proto = graph_pb2.GraphDef(versions={"producer": GRAPH_DEF_VERSION})
    library = _Library(proto.library)
    for op in graph.get_operations():
        node = proto.node.add()
        _write_node(node, op, map(_input_name, op.inputs), library)
        if add_shapes and op.outputs:
            write_attribute(node.attr["_output_shapes"], "shape", [tensor.dims for tensor in op.outputs])
    return proto


class _Library:
    """Writes each function once, under a name that no other has."""

    def __init__(self, proto: Any) -> None:
        self._proto = proto
        self._naming = Naming()
        self._names: dict[FunctionGraph, str] = {}

    def add(self, function: FunctionGraph) -> str:
        if function not in self._names:
            self._names[function] = self._naming.unique_name(re.sub(r"\W", "_", function.name))
            self._write(self._proto.function.add(), function)
        return self._names[function]

    def _write(self, proto: Any, function: FunctionGraph) -> None:
        signature = proto.signature
        signature.name = self._names[function]
        arguments = [*function.inputs, *function.captures.values()]
        references = {tensor: function.unique_name(f"arg{i}", False) for i, tensor in enumerate(arguments)}
        for tensor, name in references.items():
            signature.input_arg.add(name=name, type=tensor.dtype.base_dtype.as_datatype_enum)
        body = [op for op in function.get_operations() if not (op.outputs and op.outputs[0] in references)]
        for op in body:
            references.update(_output_references(op))
            signature.is_stateful |= bool(op.op_def and op.op_def.is_stateful)
        for op in body:
            _write_node(proto.node_def.add(), op, [references[tensor] for tensor in op.inputs], self)
        for index, tensor in enumerate(function.outputs):
            signature.output_arg.add(name=f"result{index}", type=tensor.dtype.base_dtype.as_datatype_enum)
            proto.ret[f"result{index}"] = references[tensor]
        for index, op in enumerate(function.effects):
            signature.control_output.append(f"effect{index}")
            proto.control_ret[f"effect{index}"] = op.name


def _output_references(op: Operation) -> dict[Tensor, str]:
    """Inside a function, a tensor is named by its op, the output argument and its place in that."""
    outputs = op.op_def.outputs if op.op_def else ()
    groups = zip([output.name for output in outputs], group_by_argument(outputs, op.attrs, op.outputs))
    return {
        tensor: f"{op.name}:{name}:{index}"
        for name, group in (groups if op.op_def else [("output", op.outputs)])
        for index, tensor in enumerate(group if isinstance(group, list) else [group])
    }


def _argument_fields(argument: Argument) -> dict[str, Any]:
    type_field = "type_list_attr" if argument.is_list and not argument.count_attr else "type_attr"
    return {
        "name": argument.name,
        "type": argument.dtype and argument.dtype.as_datatype_enum,
        type_field: argument.type_attr,
        "number_attr": argument.count_attr,
        "is_ref": argument.is_ref,
    }


def op_list(op_types: Iterable[str]) -> Any:
    """The `OpList` that describes those of `op_types` which have a signature, sorted by name."""
    proto = op_def_pb2.OpList()
    for signature in filter(None, map(signature_of, sorted(set(op_types)))):
        described = proto.op.add(
            name=signature.name,
            input_arg=map(_argument_fields, signature.inputs),
            output_arg=map(_argument_fields, signature.outputs),
            is_stateful=signature.is_stateful,
        )
        for attribute in signature.attrs.values():
            stored = described.attr.add(name=attribute.name, type=attribute.kind, minimum=attribute.minimum)
            stored.has_minimum = attribute.minimum is not None
            kind = attribute.kind.removeprefix("list(").removesuffix(")")
            if attribute.default is not REQUIRED:
                write_attribute(stored.default_value, kind, attribute.default)
            if attribute.allowed:
                write_attribute(stored.allowed_values, kind, list(attribute.allowed))
    return proto
