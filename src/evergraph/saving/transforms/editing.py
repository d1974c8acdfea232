"""A copy of a `GraphDef` that a transform changes in place."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Sequence

import numpy as np
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import DType
from evergraph.graph.tensor_protos import make_ndarray, make_tensor_proto
from evergraph.saving.importing.nodes import CONTROL, Edge


def node_name_from_input(node_name: str) -> str:
    """The node in an input such as "^a" or "a:1"."""
    return Edge.parse(node_name).node


def values_from_const(node_def: NodeDef) -> np.ndarray:
    if node_def.op != "Const":
        raise ValueError(f"Node named '{node_def.name}' should be a Const op for values_from_const.")
    return make_ndarray(node_def.attr["value"].tensor)


def node_from_map(node_map: dict[str, NodeDef], name: str) -> NodeDef:
    if node_name_from_input(name) not in node_map:
        raise ValueError(f"No node named '{name}' found in map.")
    return node_map[node_name_from_input(name)]


def ensure_graph_is_valid(graph_def: GraphDef) -> None:
    """Raise ValueError for a repeated name, or an input that no node gives."""
    nodes = {node.name: node for node in graph_def.node}
    for node in graph_def.node:
        if nodes[node.name] is not node:
            raise ValueError(f"Duplicate node names detected for {node.name}")
        if missing := [text for text in node.input if node_name_from_input(text) not in nodes]:
            raise ValueError(f"Input for {node.name} not found: {missing[0]}")


def constant_node(name: str, value: object, dtype: DType | None = None) -> NodeDef:
    tensor = make_tensor_proto(value, dtype)
    return NodeDef(name=name, op="Const", attr={"dtype": {"type": tensor.dtype}, "value": {"tensor": tensor}})


def data_inputs(node: NodeDef) -> list[str]:
    return [text for text in node.input if not text.startswith("^")]


def control_inputs(*nodes: NodeDef) -> list[str]:
    return list(dict.fromkeys(text for node in nodes for text in node.input if text.startswith("^")))


def attribute(node: NodeDef, name: str, field: str, default: object) -> object:
    """Indexing the attributes would add a missing one."""
    return getattr(node.attr[name], field) if name in node.attr else default


class Editor:
    """The nodes by name. `inputs` are fed and `outputs` fetched, so both keep their names and values."""

    def __init__(self, graph_def: GraphDef, inputs: Iterable[str] = (), outputs: Iterable[str] = ()) -> None:
        ensure_graph_is_valid(graph_def)
        self._rest = GraphDef(library=graph_def.library)
        if graph_def.HasField("versions"):
            self._rest.versions.CopyFrom(graph_def.versions)
        self.nodes = {node.name: node for node in GraphDef(node=graph_def.node).node}
        self.inputs = list(dict.fromkeys(map(node_name_from_input, inputs)))
        self.outputs = list(dict.fromkeys(map(node_name_from_input, outputs)))
        self.ends = {*self.inputs, *self.outputs}
        self.count_uses()

    def count_uses(self) -> None:
        self._uses = collections.Counter(
            Edge.parse(text) for node in self.nodes.values() for text in node.input
        )
        self._node_uses = collections.Counter(edge.node for edge in self._uses.elements())

    def producer(self, text: str) -> NodeDef:
        return self.nodes[node_name_from_input(text)]

    def constant(self, text: str) -> np.ndarray | None:
        """The value behind an input, if that is a constant or the read of a frozen variable."""
        node = self.producer(text)
        if node.op == "Identity" and len(node.input) == 1 and node.name not in self.inputs:
            node = self.producer(node.input[0])
        is_constant = node.op == "Const" and not node.input and node.name not in self.inputs
        return values_from_const(node) if is_constant else None

    def sole_feeder(self, text: str, *op_types: str) -> NodeDef | None:
        """The node behind an input, if it has one of these types and nothing else needs it."""
        node = self.producer(text)
        is_sole = self._node_uses[node.name] == 1 and node.name not in self.ends
        return node if node.op in op_types and is_sole else None

    def uses_later_outputs(self, node: NodeDef) -> bool:
        first = self._uses[Edge(node.name, 0)] + self._uses[Edge(node.name, CONTROL)]
        return self._node_uses[node.name] > first

    def add_constant(self, name: str, value: object, dtype: DType | None = None) -> str:
        """Returns its name, which has a suffix if `name` was taken."""
        while name in self.nodes:
            name += "_1"
        self.nodes[name] = constant_node(name, value, dtype)
        return name

    def replace_constant(self, text: str, value: np.ndarray) -> str:
        """The name of a constant with a new value for one user. Other users keep the old one."""
        if node := self.sole_feeder(text, "Const"):
            del self.nodes[node.name]
        return self.add_constant(node_name_from_input(text), value)

    def drop_unused(self, candidates: Sequence[str]) -> None:
        """Remove those of these inputs' nodes that nothing uses any more, and the constants behind them."""
        self.count_uses()
        pending = list(map(node_name_from_input, candidates))
        for name in pending:
            node = self.nodes.get(name)
            if (
                node
                and node.op in ("Const", "Identity")
                and not self._node_uses[name]
                and name not in self.ends
            ):
                del self.nodes[name]
                pending += (sources := list(map(node_name_from_input, node.input)))
                self._node_uses.subtract(sources)

    def redirect(self, replacements: dict[str, str]) -> None:
        """Give each node's users another node's outputs of the same numbers."""
        for node in self.nodes.values():
            for position, edge in enumerate(map(Edge.parse, node.input)):
                if edge.node in replacements:
                    node.input[position] = node.input[position].replace(edge.node, replacements[edge.node], 1)

    def result(self) -> GraphDef:
        """Colocation with a node that is gone would stop TensorFlow's import."""
        result = GraphDef(node=self.nodes.values())
        result.MergeFrom(self._rest)
        for node in (node for node in result.node if "_class" in node.attr):
            groups = node.attr["_class"].list.s
            groups[:] = [each for each in groups if each.decode().removeprefix("loc:@") in self.nodes]
            if not groups:
                del node.attr["_class"]
        return result
