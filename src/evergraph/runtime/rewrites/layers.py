"""A product or a convolution and its bias as one kernel."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence

import torch

from evergraph.ops.nn.conv_ops import Sliding, convolve
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, copied, fused, is_real, sweep
from evergraph.runtime.rewrites.shapes import Product, as_products


def _affine(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, x, weights)


def _dense(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    inputs, outputs = weights.shape
    return torch.addmm(bias, x.reshape(-1, inputs), weights).view(*x.shape[:-1], outputs)


def _transposed_affine(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, x, weights.t())


def _biased_convolution(
    x: torch.Tensor, filter: torch.Tensor, bias: torch.Tensor, sliding: Sliding
) -> torch.Tensor:
    return convolve(x, filter, sliding, bias)


def _fits(value: Slot, bias: Slot) -> bool:
    """Whether static sizes rule out that the separate kernels would raise, or broadcast another way."""
    columns = (value.dims or (None,))[-1]
    return columns is not None and bias.dims == (columns,)


def _is_stored(slot: Slot) -> bool:
    """Whether the value is a variable's, a constant or a feed, with nothing to wait for."""
    node = slot.node
    while node.inputs and not node.controls and node.type in ("Identity", "ReadVariableOp", "Enter"):
        node = node.inputs[0].node
    return not node.predecessors()


def _with_bias(uses: Uses, value: Slot, bias: Slot, addition: Node) -> Slot | None:
    node = uses.sole(value, "MatMul", "Conv2D", "Reshape")
    if node is None or not _fits(value, bias):
        return None
    # What measures the product will measure the sum, so the sum must not wait for a measurement.
    if uses.is_measured(value) and (addition.controls or not _is_stored(bias)):
        return None
    if node.type == "Reshape":
        # A dense layer on more than two axes adds its bias after it has restored them.
        if node.inputs[0].node.type != "MatMul" or not (
            inner := _with_bias(uses, node.inputs[0], bias, addition)
        ):
            return None
        (result,) = copied(node, [inner, node.inputs[1]], value.dims)
    elif node.type == "Conv2D":
        if node.attrs["data_format"] != "NHWC":
            return None
        (result,) = fused(
            "_Conv2DBias",
            _biased_convolution,
            [*node.inputs, bias],
            [value],
            [addition],
            sliding=Sliding.of(node.attrs),
        )
    elif node.attrs["transpose_a"]:
        return None
    elif node.attrs["transpose_b"]:
        (result,) = fused("_TransposedAffine", _transposed_affine, [*node.inputs, bias], [value], [addition])
    else:
        (result,) = fused("_Affine", _affine, [*node.inputs, bias], [value], [addition])
    uses.same_shape(value, result)
    return result


def fuse_layers(program: Program) -> None:
    uses = Uses(program)

    def rule(node: Node) -> Sequence[Slot] | None:
        if (
            node.type not in ("BiasAdd", "Add", "AddV2")
            or not is_real(node.outputs[0])
            or node in uses.awaited
        ):
            return None
        if node.attrs.get("data_format", "NHWC") != "NHWC":
            return None
        result = _with_bias(uses, node.inputs[0], node.inputs[1], node)
        return None if result is None else uses.hand_over(node, [result])

    sweep(program, rule, uses.nodes)


def _acts_on_last_axis(x: Slot, flat_shape: Slot, shape: Slot, columns: int) -> bool:
    """Whether the shapes only join the leading axes of `x`, and restore them."""
    if not x.dims or not x.dims[-1]:
        return False
    *leading, last = sizes = [
        Product(size, ()) if size is not None else Product(1, (axis,)) for axis, size in enumerate(x.dims)
    ]
    rows = functools.reduce(operator.mul, leading, Product(1, ()))
    is_flattened = as_products(flat_shape, x, sizes) in ([rows, last], [Product(-1, ()), last])
    return is_flattened and as_products(shape, x, sizes) == [*leading, Product(columns, ())]


def fuse_reshapes(program: Program) -> None:
    """A dense layer on more than two axes as one kernel, where no gradient needs its flattened operands."""
    uses = Uses(program)

    def rule(node: Node) -> Sequence[Slot] | None:
        affine = uses.sole(node.inputs[0], "_Affine") if node.type == "Reshape" else None
        if (
            affine is None
            or (flat := affine.inputs[0].node).type != "Reshape"
            or uses.is_measured(node.inputs[0])
        ):
            return None
        x, (_, weights, bias) = flat.inputs[0], affine.inputs
        absorbed = [affine, flat]
        if x.node.type == "Identity" and not x.may_be_variable:
            x, absorbed = x.node.inputs[0], [*absorbed, x.node]
        if not bias.dims or not _acts_on_last_axis(x, flat.inputs[1], node.inputs[1], bias.dims[0] or 0):
            return None
        return fused("_Dense", _dense, [x, weights, bias], node.outputs, absorbed)

    sweep(program, rule, uses.nodes)
