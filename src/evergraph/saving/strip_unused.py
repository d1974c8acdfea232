"""Cutting a stored graph down to the part between given inputs and outputs."""

from __future__ import annotations

from collections.abc import Sequence

from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.saving.pruning import extract_sub_graph, remove_training_nodes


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


def optimize_for_inference(
    input_graph_def: GraphDef,
    input_node_names: Sequence[str],
    output_node_names: Sequence[str],
    placeholder_type_enum: int | Sequence[int],
    toco_compatible: bool = False,
) -> GraphDef:
    """`strip_unused`, less the nodes that only training needs. Batch normalization is not folded."""
    stripped = strip_unused(input_graph_def, input_node_names, output_node_names, placeholder_type_enum)
    return remove_training_nodes(stripped, output_node_names)
