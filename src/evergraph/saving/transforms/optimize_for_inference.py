"""`optimize_for_inference_lib`."""

from __future__ import annotations

from collections.abc import Sequence

from tensorboard.compat.proto.graph_pb2 import GraphDef

from evergraph.saving.pruning import remove_training_nodes
from evergraph.saving.strip_unused import strip_unused
from evergraph.saving.transforms.batch_norms import fold_normalizations
from evergraph.saving.transforms.editing import Editor, ensure_graph_is_valid
from evergraph.saving.transforms.fusing import fuse_convolutions


def fold_batch_norms(input_graph_def: GraphDef) -> GraphDef:
    """Fold each batch normalization with constant statistics into the convolution before it."""
    editor = Editor(input_graph_def)
    fold_normalizations(editor)
    return editor.result()


def fuse_resize_and_conv(input_graph_def: GraphDef, output_node_names: Sequence[str]) -> GraphDef:
    """Join each convolution with the bilinear resize and the mirror padding before it."""
    editor = Editor(input_graph_def, outputs=output_node_names)
    fuse_convolutions(editor)
    return editor.result()


def optimize_for_inference(
    input_graph_def: GraphDef,
    input_node_names: Sequence[str],
    output_node_names: Sequence[str],
    placeholder_type_enum: int | Sequence[int],
    toco_compatible: bool = False,
) -> GraphDef:
    """`strip_unused`, less the nodes that only training needs, with ops folded and fused."""
    ensure_graph_is_valid(input_graph_def)
    stripped = strip_unused(input_graph_def, input_node_names, output_node_names, placeholder_type_enum)
    editor = Editor(remove_training_nodes(stripped, output_node_names), input_node_names, output_node_names)
    fold_normalizations(editor)
    if not toco_compatible:
        fuse_convolutions(editor)
    return editor.result()
