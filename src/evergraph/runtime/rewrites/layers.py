"""A product or a convolution and its bias as one kernel."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from evergraph.ops.nn.conv_ops import Sliding, convolve
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, copied, fused, is_real, sweep


def _affine(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, x, weights)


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


def _with_bias(uses: Uses, value: Slot, bias: Slot, addition: Node) -> Slot | None:
    node = uses.sole(value, "MatMul", "Conv2D", "Reshape")
    if node is None or not _fits(value, bias):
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
