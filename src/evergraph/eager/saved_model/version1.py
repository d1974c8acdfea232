"""Loading a SavedModel that holds one graph, as TensorFlow 1 writes them."""

from __future__ import annotations

import contextlib
import types
from collections.abc import Container, Iterable
from typing import Any

from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef, SignatureDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph import errors
from evergraph.eager.saved_model.functions import LoadedObject, StoredTrace
from evergraph.graph import (
    Graph,
    GraphKeys,
    Operation,
    Tensor,
    add_to_collection,
    apply_op,
    convert_to_tensor,
    executing_eagerly,
    name_scope,
    nest,
)
from evergraph.graph.specs import TensorSpec
from evergraph.graph.walks import reachable
from evergraph.platform.files import PathLike
from evergraph.runtime.session import BaseSession
from evergraph.saving.importing.builder import NodeBuilder
from evergraph.saving.importing.functions import Library
from evergraph.saving.importing.nodes import CONTROL, Edge
from evergraph.saving.importing.upgrading import carriers, forwards, upgraded
from evergraph.saving.saved_model import constants, loader
from evergraph.variables import ResourceVariable

_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_FILLS_TABLE = ("InitializeTable", "LookupTableImport", "LookupTableInsert")


class _StoredGraph:
    """The stored nodes, with this process's variables and tables in place of the stored ones."""

    def __init__(self, meta_graph: MetaGraphDef, session: BaseSession) -> None:
        self._described = session.graph
        self._library = Library(meta_graph.graph_def, meta_graph.meta_info_def.stripped_op_list)
        self.nodes = {node.name: node for node in upgraded(meta_graph.graph_def)}
        self.variables = _variables_of(session)
        self.fixed: dict[Edge, object] = {}
        # A reference variable's users get its value.
        for node, _ in carriers(self.nodes.values(), self.variables):
            if forwards(node):
                node.op = node.op.removeprefix("Ref")

    def behind(self, names: Iterable[str], fed: Container[Edge] = ()) -> list[NodeDef]:
        def sources(name: str) -> list[str]:
            return [edge.node for edge in map(Edge.parse, self.nodes[name].input) if edge not in fed]

        needed = set(reachable(names, sources))
        return [node for name, node in self.nodes.items() if name in needed]

    def _spec(self, tensor_name: str, name: str | None = None) -> TensorSpec:
        tensor = self._described.get_tensor_by_name(tensor_name)
        return TensorSpec(tensor.shape, tensor.dtype.base_dtype, name)

    def function(
        self, name: str, feeds: dict[str, str], fetches: Any, targets: Iterable[str] = ()
    ) -> StoredTrace:
        """`feeds` has the tensor for each argument, and `fetches` is a nest of tensors' names."""
        inputs, outputs = list(map(Edge.parse, feeds.values())), list(map(Edge.parse, nest.flatten(fetches)))
        held = {Edge(node, 0) for node in self.variables} - set(inputs)
        stops = {*inputs, *held, *self.fixed}
        nodes = self.behind([*(edge.node for edge in outputs if edge not in stops), *targets], stops)
        used = {*outputs, *(Edge.parse(edge) for node in nodes for edge in node.input)}
        variables = {node: each for node, each in self.variables.items() if Edge(node, 0) in used & held}

        fixed = {edge: value for edge, value in self.fixed.items() if edge in used - set(inputs)}
        edges = [*inputs, *fixed, *(Edge(node, 0) for node in variables)]

        def captures() -> list[Tensor]:
            is_handle = (self.nodes[node].op == "VarHandleOp" for node in variables)
            read = (x.handle if whole else x.read_value() for x, whole in zip(variables.values(), is_handle))
            return [*map(convert_to_tensor, fixed.values()), *read]

        def build(tensors: list[Tensor]) -> tuple[list[Tensor], list[Operation]]:
            with name_scope("loaded") as scope:
                builder = NodeBuilder(nodes, scope, dict(zip(edges, tensors)), self._library)
                builder.build()
            return list(map(builder.find, outputs)), [builder.find(Edge(node, CONTROL)) for node in targets]

        arguments = (), {key: self._spec(tensor, key) for key, tensor in feeds.items()}
        results = nest.map_structure(self._spec, fetches)
        return StoredTrace(name, build, captures, arguments, results, _distinct(variables.values()))

    def signature(self, name: str, stored: SignatureDef) -> StoredTrace:
        feeds, fetches = (
            {key: side[key].name for key in sorted(side)} for side in (stored.inputs, stored.outputs)
        )
        if sparse := [key for key, tensor in (*feeds.items(), *fetches.items()) if not tensor]:
            raise NotImplementedError(
                f"load_v2 cannot give the signature {name!r}, as {sparse[0]!r} is no dense tensor. "
                "Load the model into a session with tf.saved_model.loader.load."
            )
        return self.function(name, feeds, fetches)

    def prune(self, feeds: Any, fetches: Any) -> StoredTrace:
        """A function between any tensors of the stored graph, given by their names."""
        names = nest.flatten(feeds)
        width = len(str(len(names)))  # The arguments are ordered by their keys.
        return self.function("pruned", {f"{index:0{width}}": x for index, x in enumerate(names)}, fetches)


def _distinct(variables: Iterable[ResourceVariable]) -> list[ResourceVariable]:
    return list({id(variable): variable for variable in variables}.values())


def _variables_of(session: BaseSession) -> dict[str, ResourceVariable]:
    """A new variable for each stored one that has a value, by its node's name."""
    graph = session.graph
    trainable = {variable.op.name for variable in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
    shared: dict[str, ResourceVariable] = {}
    found = {}
    for op in [op for op in graph.get_operations() if op.type in _VARIABLES]:
        key, tensor = op.attrs["shared_name"] or op.name, op.outputs[0]
        if key not in shared:
            if op.type == "VarHandleOp":
                with graph.as_default():
                    tensor = apply_op("ReadVariableOp", [tensor], dtype=op.attrs["dtype"])
            try:
                value = session.run(tensor)
            except errors.FailedPreconditionError:
                continue  # It was not saved. A function that reads it reports that.
            shared[key] = ResourceVariable(value, op.name in trainable, name=op.name, dtype=op.attrs["dtype"])
        found[op.name] = shared[key]
    return found


def _fill_tables(stored: _StoredGraph, meta_graph: MetaGraphDef, export_dir: PathLike) -> None:
    tables = [
        node.name for node in stored.nodes.values() if "HashTable" in node.op and node.op.endswith("V2")
    ]
    stored.fixed |= {Edge(table, 0): stored.function(table, {}, f"{table}:0")() for table in tables}
    stored.fixed |= {
        Edge.parse(name): path for name, path in loader.asset_paths(meta_graph, export_dir).items()
    }
    starts = [loader.init_op_names(meta_graph)]
    if saver := meta_graph.saver_def.restore_op_name:
        stored.fixed[Edge.parse(meta_graph.saver_def.filename_tensor_name)] = loader.variables_path(
            export_dir
        )
        starts.insert(0, [saver])
    for names in starts:
        nodes = stored.behind([Edge.parse(name).node for name in names])
        if fills := [
            node.name for node in nodes if node.op.startswith(_FILLS_TABLE) and node.op.endswith("V2")
        ]:
            initializer = stored.function("tables", {}, [], fills)()
            if not executing_eagerly():
                add_to_collection(GraphKeys.TABLE_INITIALIZERS, initializer)


def load_graph(meta_graph: MetaGraphDef, export_dir: PathLike) -> LoadedObject:
    # A session gives the variables' values, whatever saver and main op the model has.
    with contextlib.closing(BaseSession(graph=Graph())) as session:
        loader.restore_into(session, meta_graph, export_dir)
        stored = _StoredGraph(meta_graph, session)
    _fill_tables(stored, meta_graph, export_dir)
    root = LoadedObject()
    root.variables = _distinct(stored.variables.values())
    root.trainable_variables = [variable for variable in root.variables if variable.trainable]
    names = meta_graph.signature_def.keys() - {
        constants.INIT_OP_SIGNATURE_KEY,
        constants.TRAIN_OP_SIGNATURE_KEY,
    }
    signatures = {name: stored.signature(name, meta_graph.signature_def[name]) for name in sorted(names)}
    root.signatures, root.prune = types.MappingProxyType(signatures), stored.prune
    return root
