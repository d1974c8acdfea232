"""`tf.import_graph_def`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tensorboard.compat.proto.graph_pb2 import GraphDef

from evergraph import errors
from evergraph.graph import Graph, Operation, Tensor, convert_to_tensor, get_default_graph, name_scope
from evergraph.graph.limits import limited_import
from evergraph.ops.core import DEFINITIONS
from evergraph.platform.compat import as_str
from evergraph.platform.version import GRAPH_DEF_VERSION
from evergraph.saving.importing.builder import Element, NodeBuilder
from evergraph.saving.importing.functions import Library, load_ops_of, node_count
from evergraph.saving.importing.later import signature_for
from evergraph.saving.importing.nodes import CONTROL, Edge
from evergraph.saving.importing.upgrading import is_upgraded, upgraded


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Add the nodes of `graph_def` to the default graph, under the scope `name` ("import"; "" for none).

    `input_map` replaces stored tensors with the graph's own. The result has a tensor for each "op:0" in
    `return_elements`, and an op for each "op". `op_dict` has no effect, as in TensorFlow 1.15.
    """
    if not isinstance(graph_def, GraphDef):
        raise TypeError(f"graph_def must be a GraphDef proto, not {type(graph_def).__name__}.")
    _check_registered(graph_def, producer_op_list)
    return import_nodes(graph_def, input_map, return_elements, name, producer_op_list)[1]


def _check_registered(graph_def: Any, producer_op_list: Any) -> None:
    """Refuse types that nothing describes. Those that only lack a kernel here wait for a run to need them."""
    load_ops_of(graph_def)
    described = {op.name for op in producer_op_list.op} if producer_op_list else set()
    described |= {function.signature.name for function in graph_def.library.function} | DEFINITIONS.keys()
    unknown = {
        node.op: node.name
        for node in graph_def.node
        if node.op not in described and not signature_for(node) and not is_upgraded(node.op)
    }
    if unknown:
        listed = ", ".join(f"'{op_type}' (node '{node}')" for op_type, node in sorted(unknown.items()))
        raise errors.NotFoundError.of(
            f"Op type not registered {listed}: TensorFlow 1.15 has no such ops. Cut them off with "
            "tf.graph_util.extract_sub_graph, or name them in `producer_op_list` to import the rest."
        )


def import_nodes(
    graph_def: Any,
    input_map: Mapping[str, Any] | None,
    return_elements: Sequence[str] | None,
    name: str | None,
    producer_op_list: Any,
) -> tuple[NodeBuilder, list[Any] | None]:
    """As `import_graph_def`, but it takes any op type, and also returns what each node became."""
    input_map = {} if input_map is None else input_map
    if not (isinstance(input_map, Mapping) and all(isinstance(key, str | bytes) for key in input_map)):
        raise TypeError("input_map must be a dictionary mapping strings to Tensor objects.")
    wanted = list(() if return_elements is None else return_elements)
    if not all(isinstance(element, str | bytes) for element in wanted):
        raise TypeError("return_elements must be a list of strings.")
    if (needed := graph_def.versions.min_consumer) > GRAPH_DEF_VERSION:
        raise ValueError(f"GraphDef min consumer version {needed} above current version {GRAPH_DEF_VERSION}.")
    if (producer := graph_def.versions.producer) < 0:
        raise ValueError(f"GraphDef producer version {producer} below min producer 0.")
    if GRAPH_DEF_VERSION in graph_def.versions.bad_consumers:
        raise ValueError(f"GraphDef disallows consumer version {GRAPH_DEF_VERSION}, which is that of 1.15.")
    graph = get_default_graph()
    graph._check_not_finalized()
    with (
        limited_import(node_count(graph_def)),
        graph.all_or_nothing(),
        graph.name_scope("import" if name is None else name) as prefix,
    ):
        given = {
            Edge.parse(as_str(key)): _replacement(key, value, prefix) for key, value in input_map.items()
        }
        builder = NodeBuilder(upgraded(graph_def), prefix, given, Library(graph_def, producer_op_list))
        builder.avoid(_names_and_scopes(graph))
        builder.build()
        _check_mapped(builder, given)
        found = [_requested(builder, as_str(element)) for element in wanted]
    oldest, newest = graph.imported_versions
    graph.imported_versions = min(oldest, producer), max(newest, needed)
    return builder, None if return_elements is None else found


def _replacement(key: str, value: Any, prefix: str) -> Element:
    if not isinstance(value, Tensor | Operation):
        if not prefix:
            raise ValueError(
                f"tf.import_graph_def() requires a non-empty `name` if `input_map` contains non-Tensor "
                f"values, as it does for {key!r}. Call tf.convert_to_tensor() on them first."
            )
        with name_scope(prefix + "_inputs/"):
            value = convert_to_tensor(value)
    if as_str(key).startswith("^"):
        return value.op if isinstance(value, Tensor) else value
    return convert_to_tensor(value, as_ref=True)


def _names_and_scopes(graph: Graph) -> set[str]:
    taken: set[str] = set()
    for op in graph.get_operations():
        name = op.name
        while name and name not in taken:
            taken.add(name)
            name = name.rpartition("/")[0]
    return taken


def _check_mapped(builder: NodeBuilder, given: Mapping[Edge, Element]) -> None:
    used = {edge for edges in builder.edges.values() for edge in edges} if given else set()
    missing = [
        str(edge)
        for edge in given
        if edge not in used
        and not (edge.node in builder.built and edge.port < len(builder.built[edge.node].outputs))
    ]
    if missing:
        raise ValueError(f"Attempted to map inputs that were not found in graph_def: [{', '.join(missing)}]")


def _requested(builder: NodeBuilder, element: str) -> Element:
    edge = Edge.parse(element) if ":" in element else Edge(element, CONTROL)
    try:
        if edge.argument:
            raise ValueError(element)
        return builder.find(edge)
    except ValueError:
        kind = "node" if edge.port == CONTROL else "tensor"
        raise ValueError(f"Requested return {kind} '{element}' not found in graph def") from None
