"""Cutting a stored graph down to the part between given inputs and outputs."""

from __future__ import annotations

from collections.abc import Sequence

from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.platform.files import PathLike
from evergraph.saving.freezing import listed_names
from evergraph.saving.message_files import read_message, write_message
from evergraph.saving.pruning import extract_sub_graph


def _placeholder(node: NodeDef, type_enum: int) -> NodeDef:
    placeholder = NodeDef(op="Placeholder", name=node.name)
    placeholder.attr["dtype"].type = type_enum
    for key in {"_output_shapes", "shape"}.intersection(node.attr):
        placeholder.attr[key].CopyFrom(node.attr[key])
    return placeholder


def strip_unused(
    input_graph_def: GraphDef,
    input_node_names: Sequence[str],
    output_node_names: Sequence[str],
    placeholder_type_enum: int | Sequence[int],
) -> GraphDef:
    """Make the inputs placeholders, of one type or of one each, and keep what the outputs need."""
    for name in input_node_names:
        if ":" in name:
            raise ValueError(f"Name {name!r} appears to refer to a Tensor, not a Operation.")
    if missing := set(input_node_names) - {node.name for node in input_graph_def.node}:
        raise KeyError(f"The following input nodes were not found: {sorted(missing)}")
    given = placeholder_type_enum
    types = dict(
        zip(input_node_names, given if isinstance(given, Sequence) else [given] * len(input_node_names))
    )
    nodes = (
        _placeholder(node, types[node.name]) if node.name in types else node for node in input_graph_def.node
    )
    cut = GraphDef(node=nodes, library=input_graph_def.library, versions=input_graph_def.versions)
    return extract_sub_graph(cut, list(output_node_names))


def strip_unused_from_files(
    input_graph: PathLike,
    input_binary: bool,
    output_graph: PathLike,
    output_binary: bool,
    input_node_names: str,
    output_node_names: str,
    placeholder_type_enum: int | Sequence[int],
) -> None:
    """`strip_unused` from one file to another. Lists of names are strings with commas."""
    if not (output_graph and output_node_names):
        raise ValueError("You need to supply --output_graph, and the name of a node to --output_node_names.")
    graph_def = read_message(input_graph, GraphDef, as_text=not input_binary)
    names = listed_names(input_node_names), listed_names(output_node_names)
    stripped = strip_unused(graph_def, *names, placeholder_type_enum)
    write_message(output_graph, stripped, as_text=not output_binary)
    print(f"{len(stripped.node)} ops in the final graph.")
