"""Folding a batch normalization's scale into the weights of the layer before it."""

from __future__ import annotations

import numpy as np
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph.dtypes import as_dtype
from evergraph.saving.transforms.editing import Editor, attribute, control_inputs, data_inputs

_CONVOLUTIONS = ("Conv2D", "DepthwiseConv2dNative")
_GLOBAL = "BatchNormWithGlobalNormalization"
_FUSED = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")


def scale_after_normalization(node: NodeDef) -> bool:
    return node.op != _GLOBAL or node.attr["scale_after_normalization"].b


def _layout(node: NodeDef) -> object:
    return attribute(node, "data_format", "s", b"NHWC")


def _scale_weights(editor: Editor, layer: NodeDef, scale: np.ndarray) -> bool:
    """Multiply each output channel of `layer`, if its weights are constant and fit."""
    weights = editor.constant(layer.input[1])
    if weights is None or weights.ndim != (2 if layer.op == "MatMul" else 4):
        return False
    channels = weights.shape[-2:] if layer.op == "DepthwiseConv2dNative" else weights.shape[-1:]
    if attribute(layer, "transpose_b", "b", False):
        channels = (weights.shape[0], 1)
    if scale.shape != (np.prod(channels),):
        return False
    scaled = (weights * scale.reshape(channels)).astype(weights.dtype)
    layer.input[1] = editor.replace_constant(layer.input[1], scaled)
    return True


def _scale_and_offset(editor: Editor, node: NodeDef) -> tuple[np.ndarray, np.ndarray] | None:
    if node.op in _FUSED and (attribute(node, "is_training", "b", True) or editor.uses_later_outputs(node)):
        return None
    values = [value for text in data_inputs(node)[1:] if (value := editor.constant(text)) is not None]
    if len(values) != 4:
        return None
    if node.op == _GLOBAL:
        (mean, variance, beta, gamma), epsilon = values, node.attr["variance_epsilon"].f
    else:
        (gamma, beta, mean, variance), epsilon = values, attribute(node, "epsilon", "f", 1e-4)
    scale = (gamma if scale_after_normalization(node) else 1) / np.sqrt(variance + np.float32(epsilon))
    return scale, beta - mean * scale


def fold_normalizations(editor: Editor) -> None:
    """A convolution and a batch normalization op become a convolution and a BiasAdd."""
    released = []
    for node in [node for node in editor.nodes.values() if node.op in (_GLOBAL, *_FUSED)]:
        layer = editor.sole_feeder(node.input[0], *_CONVOLUTIONS)
        if not layer or node.name in editor.inputs or _layout(layer) != _layout(node):
            continue
        weights, folded = layer.input[1], _scale_and_offset(editor, node)
        if folded is None or not _scale_weights(editor, layer, folded[0]):
            continue
        dtype = editor.producer(layer.input[1]).attr["dtype"].type
        offset = editor.add_constant(f"{layer.name}_bn_offset", folded[1], as_dtype(dtype))
        released += [weights, *node.input[1:]]
        attrs = {"T": {"type": dtype}, "data_format": {"s": _layout(layer)}}
        inputs = [layer.name, offset, *control_inputs(node)]
        node.CopyFrom(NodeDef(name=node.name, op="BiasAdd", input=inputs, device=node.device, attr=attrs))
    editor.drop_unused(released)


def fold_multiplications(editor: Editor) -> None:
    """A layer whose result is multiplied by a constant vector takes the multiplication's place and name."""
    released = []
    for node in [
        node for node in editor.nodes.values() if node.op == "Mul" and node.name not in editor.inputs
    ]:
        layer, scale = (
            editor.sole_feeder(node.input[0], "MatMul", *_CONVOLUTIONS),
            editor.constant(node.input[1]),
        )
        if not layer or scale is None or _layout(layer) != b"NHWC":
            continue
        weights = layer.input[1]
        if _scale_weights(editor, layer, scale):
            released += [weights, node.input[1]]
            del editor.nodes[layer.name]
            layer.input[:], layer.name = [*data_inputs(layer), *control_inputs(layer, node)], node.name
            editor.nodes[node.name] = layer
    editor.drop_unused(released)
