"""Taking parts of a `GraphDef`. Each function returns a new one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from tensorboard.compat.proto.graph_pb2 import GraphDef

from evergraph.graph import Graph, TensorShape, dtypes
from evergraph.platform.compat import as_str
from evergraph.saving.importing.nodes import CONTROL, Edge

_UNBOUND = "$unbound_inputs_"
_SAVER_OPS = {"Save", "SaveSlices", "SaveV2", "Restore", "RestoreSlice", "RestoreV2"}


def _with_nodes(graph_def: Any, nodes: Iterable[Any]) -> Any:
    return GraphDef(node=nodes, versions=graph_def.versions, library=graph_def.library)


def _peers(node: Any) -> list[str]:
    """The nodes with which `node` is colocated."""
    groups = node.attr["_class"].list.s if "_class" in node.attr else []
    return [as_str(group).removeprefix("loc:@") for group in groups]


def extract_sub_graph(graph_def: Any, dest_nodes: Sequence[str]) -> Any:
    """The nodes that `dest_nodes` need, in their stored order."""
    if not isinstance(graph_def, GraphDef):
        raise TypeError(f"graph_def must be a GraphDef proto, not {type(graph_def).__name__}.")
    if isinstance(dest_nodes, str):
        raise TypeError(f"dest_nodes must be a list, such as [{dest_nodes!r}].")
    nodes = {node.name: node for node in graph_def.node}
    pending = list(dest_nodes)
    for name in pending:
        if name not in nodes:
            raise AssertionError(f"{name} is not in graph. Give the names of ops, without ':0'.")
    needed = set()
    while pending:
        name = pending.pop()
        if name in nodes and name not in needed:
            needed.add(name)
            pending += [Edge.parse(text).node for text in nodes[name].input] + _peers(nodes[name])
    return _with_nodes(graph_def, (node for node in graph_def.node if node.name in needed))


def remove_training_nodes(input_graph: Any, protected_nodes: Sequence[str] | None = None) -> Any:
    """Take out `CheckNumerics` ops, and the `Identity` ops that have no control edges."""
    protected = set(protected_nodes or ())
    checks = {node.name for node in input_graph.node if node.op == "CheckNumerics"} - protected
    for node in input_graph.node:
        edges = map(Edge.parse, node.input)
        if awaited := [edge.node for edge in edges if edge.port == CONTROL and edge.node not in checks]:
            protected.update(awaited, [node.name])
    sources = {
        node.name: node.input[0]
        for node in input_graph.node
        if node.name in checks or (node.op == "Identity" and node.name not in protected)
    }

    def bypassed(text: str) -> str:
        for _ in sources:
            if (name := Edge.parse(text).node) not in sources:
                break
            text = sources[name]
        return text

    result = GraphDef(node=(node for node in input_graph.node if node.name not in sources))
    if input_graph.library.function:  # 1.15 drops them, and so breaks a graph that calls one.
        result.library.MergeFrom(input_graph.library)
    for node in result.node:
        node.input[:] = [
            bypassed(text) for text in node.input if not (text[:1] == "^" and text[1:] in checks)
        ]
    return result


def within_scope(graph_def: Any, scope: str) -> tuple[Any, list[str]]:
    """The nodes in `scope` with their names stripped of it, and the names given to inputs from outside.

    As in TensorFlow and in collections, the scope "a" also selects "a_1/x", which keeps its name.
    """
    prefix = scope.rstrip("/") + "/"
    result = _with_nodes(graph_def, (node for node in graph_def.node if node.name.startswith(scope)))
    unbound: dict[str, None] = {}
    for node in result.node:
        node.name = node.name.removeprefix(prefix)
        for position, text in enumerate(node.input):
            mark, source = ("^", text[1:]) if text.startswith("^") else ("", text)
            is_inside = source.startswith(scope)
            node.input[position] = mark + (source.removeprefix(prefix) if is_inside else _UNBOUND + source)
            if not is_inside:
                unbound[node.input[position]] = None
        if peers := _peers(node):
            kept = [f"loc:@{peer.removeprefix(prefix)}" for peer in peers if peer.startswith(scope)]
            node.attr["_class"].list.s[:] = [group.encode() for group in kept]
        if "frame_name" in node.attr:
            node.attr["frame_name"].s = node.attr["frame_name"].s.removeprefix(prefix.encode())
    return result, list(unbound)


def without_other_savers(graph_def: Any, saver_def: Any) -> Any:
    """`graph_def` without the scopes of any saver but `saver_def`'s."""
    scopes = {node.name.rpartition("/")[0] + "/" for node in graph_def.node if node.op in _SAVER_OPS}
    if saver_def is not None:
        scopes -= {
            name.rpartition("/")[0] + "/" for name in (saver_def.save_tensor_name, saver_def.restore_op_name)
        }
    dropped = tuple(scopes)
    return _with_nodes(graph_def, (node for node in graph_def.node if not node.name.startswith(dropped)))


def must_run_on_cpu(node: Any, pin_variables_on_cpu: bool = False) -> bool:
    """Whether TensorFlow would keep this op or `NodeDef` off a GPU."""
    node = getattr(node, "node_def", node)
    if pin_variables_on_cpu and node.op.startswith(
        ("Assign", "Queue", "Scatter", "Variable", "TruncatedNormal")
    ):
        return True
    type_attr = {"Const": "dtype", "DynamicStitch": "T", "ParallelDynamicStitch": "T", "Cast": "SrcT"}.get(
        node.op
    )
    if type_attr is None:
        return False
    dtype = dtypes.as_dtype(node.attr[type_attr].type)
    return dtype is dtypes.int32 or (node.op == "Const" and dtype is dtypes.string)


def tensor_shape_from_node_def_name(graph: Graph, input_name: str) -> TensorShape:
    """The shape of the tensor that a `NodeDef`'s input names."""
    return graph.get_tensor_by_name(input_name if ":" in input_name else input_name + ":0").shape
