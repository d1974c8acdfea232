"""Joining a bilinear resize, a mirror padding and a convolution into one op."""

from __future__ import annotations

import numpy as np
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import dtypes
from evergraph.saving.transforms.editing import Editor, attribute, control_inputs

_ALL = (False, True)


def _is_plain(convolution: NodeDef) -> bool:
    """The fused ops have no attributes for anything else."""
    dilations = convolution.attr["dilations"].list.i if "dilations" in convolution.attr else []
    layout = attribute(convolution, "data_format", "s", b"NHWC")
    return layout == b"NHWC" and set(dilations) <= {1} and convolution.attr["padding"].s != b"EXPLICIT"


def fuse_convolutions(
    editor: Editor, resized: tuple[bool, ...] = _ALL, padded: tuple[bool, ...] = _ALL
) -> None:
    """`resized` and `padded` say whether the convolutions to fuse have such an op before them."""
    for node in [node for node in editor.nodes.values() if node.op == "Conv2D" and _is_plain(node)]:
        pad = editor.sole_feeder(node.input[0], "MirrorPad")
        resize = editor.sole_feeder((pad or node).input[0], "ResizeBilinear") if True in resized else None
        # The fused op resizes only float32, and only in the early way.
        if resize and (
            attribute(resize, "half_pixel_centers", "b", False) or resize.attr["T"] != node.attr["T"]
        ):
            resize = None
        if (
            pad
            and attribute(pad, "Tpaddings", "type", dtypes.int32.as_datatype_enum)
            != dtypes.int32.as_datatype_enum
        ):
            continue
        joined = [each for each in (resize, pad) if each]
        if not joined or bool(resize) not in resized or bool(pad) not in padded or node.name in editor.inputs:
            continue
        paddings = (
            pad.input[1]
            if pad
            else editor.add_constant(f"{node.name}_dummy_paddings", np.zeros((4, 2), "i4"))
        )
        inputs = [*(resize.input[:2] if resize else joined[0].input[:1]), paddings, node.input[1]]
        fused = NodeDef(
            name=node.name,
            op="FusedResizeAndPadConv2D" if resize else "FusedPadConv2D",
            input=[*inputs, *control_inputs(*joined, node)],
            device=node.device,
            attr={key: node.attr[key] for key in ("T", "strides", "padding")},
        )
        fused.attr["mode"].s = pad.attr["mode"].s if pad else b"REFLECT"
        if resize:
            fused.attr["resize_align_corners"].b = attribute(resize, "align_corners", "b", False)
        editor.nodes[node.name] = fused
        for each in joined:
            del editor.nodes[each.name]
