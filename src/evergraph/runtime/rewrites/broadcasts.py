"""The Sum and Reshape with which a gradient undoes a broadcast, which mostly did not happen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from evergraph.ops.array.slice_keys import MASKS
from evergraph.ops.core import require
from evergraph.ops.core.values import Form
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import fused, is_real, sweep


def _sum_to(
    grad: torch.Tensor, sizes: Sequence[int], own: Sequence[int], other: Sequence[int]
) -> torch.Tensor:
    """`own` and `other` are the two shapes that were compared."""
    if own != other:
        fits = all(a == b or a == 1 or b == 1 for a, b in zip(reversed(own), reversed(other)))
        require(fits, "Incompatible shapes: {} vs. {}", own, other)
        padded = [*[1] * (len(other) - len(own)), *own]
        if axes := [axis for axis, size in enumerate(padded) if size == 1 and grad.shape[axis] != 1]:
            grad = grad.sum(axes)
    return grad if grad.shape == tuple(sizes) else grad.reshape(sizes)


def _without_matrix_axes(sizes: Slot) -> Slot | None:
    """The shape of which `sizes` is `[:-2]`."""
    if (node := sizes.node).type != "StridedSlice" or any(each.constant is None for each in node.inputs[1:]):
        return None
    bounds = [np.asarray(each.constant).tolist() for each in node.inputs[1:]]
    is_plain = [node.attrs[mask] for mask in MASKS] == [mask == "begin_mask" for mask in MASKS]
    return node.inputs[0] if is_plain and bounds == [[0], [-2], [1]] else None


def _unbroadcast(node: Node) -> Sequence[Slot] | None:
    if node.type != "Reshape" or not is_real(node.outputs[0]):
        return None
    total, shape = node.inputs[0].node, node.inputs[1]
    if total.type != "Sum" or (axes := total.inputs[1]).node.type != "BroadcastGradientArgs":
        return None
    # For stacks of matrices, only the leading axes were compared.
    compared = axes.node.inputs[axes.index]
    if compared is not shape and _without_matrix_axes(compared) is not shape:
        return None
    inputs, forms = [total.inputs[0], shape, compared, axes.node.inputs[1 - axes.index]], [Form.INTS] * 3
    return fused(
        "_SumTo", _sum_to, inputs, node.outputs, [total, axes.node], [Form.TENSOR, *forms], allocates=False
    )


def fuse_unbroadcasts(program: Program) -> None:
    sweep(program, _unbroadcast)
