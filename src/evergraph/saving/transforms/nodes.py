"""Transforms that remove, merge, rename and reorder a graph's nodes."""

from __future__ import annotations

import itertools
import string
from collections.abc import Collection, Iterator, Mapping

from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import Dims, DType, TensorShape
from evergraph.graph.serialization import op_list
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import effects_of
from evergraph.runtime.program import CONTROL_FLOW
from evergraph.saving.importing.nodes import CONTROL, Edge, in_order
from evergraph.saving.transforms.editing import Editor, control_inputs, data_inputs, node_name_from_input


def keep_needed(editor: Editor) -> None:
    """Keep what the outputs need."""
    if missing := [name for name in editor.outputs if name not in editor.nodes]:
        raise ValueError(f"Input node {missing[0]} not found in graph")
    pending = list(editor.outputs)
    needed = set(pending)
    for name in pending:
        fresh = set(map(node_name_from_input, editor.nodes[name].input)) - needed
        needed |= fresh
        pending += fresh
    editor.nodes = {name: node for name, node in editor.nodes.items() if name in needed}


def strip_unused_nodes(editor: Editor, types: Mapping[str, tuple[DType, Dims]]) -> None:
    """Each input that is no placeholder becomes one, with its dtype and shape from `types`."""
    for name in editor.inputs:
        if name in editor.nodes and editor.nodes[name].op != "Placeholder":
            dtype, dims = types[name]
            attrs = {
                "dtype": {"type": dtype.as_datatype_enum},
                "shape": {"shape": TensorShape(dims).as_proto()},
            }
            editor.nodes[name] = NodeDef(name=name, op="Placeholder", attr=attrs)
    keep_needed(editor)


def remove_nodes(editor: Editor, op_types: Collection[str], max_inputs: int) -> None:
    """Users of such a node take its first input. One that marks a branch or orders other ops stays."""
    edges = [Edge.parse(text) for node in editor.nodes.values() for text in node.input]
    kept = {*editor.ends, *(edge.node for edge in edges if edge.port > 0)}
    awaited = {edge.node for edge in edges if edge.port == CONTROL}
    sources: dict[str, str] = {}
    for node in _ordered(editor):
        is_chosen = node.op in op_types and data_inputs(node) and len(node.input) <= max_inputs
        if is_chosen and node.name not in kept:
            source = sources.get(node_name_from_input(node.input[0]), node.input[0])
            if not (node.name in awaited and editor.producer(source).op.endswith("Switch")):
                sources[node.name] = source
    for name in sources:
        del editor.nodes[name]
    for node in editor.nodes.values():
        for position, edge in enumerate(map(Edge.parse, node.input)):
            if source := sources.get(edge.node):
                node.input[position] = f"^{node_name_from_input(source)}" if edge.port == CONTROL else source


def _ordered(editor: Editor) -> list[NodeDef]:
    edges = {name: list(map(Edge.parse, node.input)) for name, node in editor.nodes.items()}
    return in_order(editor.nodes, edges, ())


def sort_by_execution_order(editor: Editor) -> None:
    editor.nodes = {node.name: node for node in _ordered(editor)}


def merge_duplicate_nodes(editor: Editor) -> None:
    """Of the ops without effects that have the same attributes and inputs, one stays."""
    first: dict[object, str] = {}
    merged: dict[str, str] = {}
    for node in _ordered(editor):
        if (
            effects_of(node.op)
            or node.op in {*CONTROL_FLOW, "PlaceholderWithDefault"}
            or node.name in editor.inputs
        ):
            continue
        edges = tuple((merged.get(edge.node, edge.node), edge.port) for edge in map(Edge.parse, node.input))
        rest = NodeDef(op=node.op, device=node.device, attr=node.attr).SerializeToString(deterministic=True)
        if (same := first.setdefault((rest, edges), node.name)) != node.name and node.name not in editor.ends:
            merged[node.name] = same
    for name in merged:
        del editor.nodes[name]
    editor.redirect(merged)


def _short_names() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.digits + string.ascii_letters, repeat=length))


def obfuscate_names(editor: Editor) -> None:
    fresh = (name for name in _short_names() if name not in editor.ends)
    names = {name: next(fresh) for name in editor.nodes if name not in editor.ends}
    editor.redirect(names)
    for name, node in editor.nodes.items():
        node.name = names.get(name, name)
        node.attr.pop("_class", None)
    editor.nodes = {node.name: node for node in editor.nodes.values()}


def remove_control_dependencies(editor: Editor) -> None:
    for node in editor.nodes.values():
        node.input[:] = data_inputs(node)


def add_default_attributes(editor: Editor) -> None:
    known = op_list(node.op for node in editor.nodes.values() if signature_of(node.op))
    attributes = {op.name: op.attr for op in known.op}
    for node in editor.nodes.values():
        for attr in attributes.get(node.op, ()):
            if attr.HasField("default_value") and attr.name not in node.attr:
                node.attr[attr.name].CopyFrom(attr.default_value)


def backport_concatv2(editor: Editor) -> None:
    for node in editor.nodes.values():
        if node.op == "ConcatV2":
            *values, axis = data_inputs(node)
            node.op, node.input[:] = "Concat", [axis, *values, *control_inputs(node)]
            node.attr.pop("Tidx", None)


def rename_attribute(editor: Editor, old: str, new: str | None, op_type: str) -> None:
    """Without a `new` name, the attribute is removed. The op type "*" is any."""
    for node in editor.nodes.values():
        if op_type in ("*", node.op) and old in node.attr and old != new:
            if new is not None:
                node.attr[new].CopyFrom(node.attr[old])
            del node.attr[old]


def rename_op(editor: Editor, old: str, new: str) -> None:
    for node in editor.nodes.values():
        node.op = new if node.op == old else node.op


def set_device(editor: Editor, device: str, if_default: bool = False) -> None:
    for node in editor.nodes.values():
        node.device = node.device if if_default and node.device else device
