"""Ops that round floats to the levels of a quantized type and keep them floats, for training."""

from __future__ import annotations

import math
from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, same_shape


def _nudged_range(
    low: torch.Tensor, high: torch.Tensor, num_bits: int, narrow_range: bool
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The range moved so that zero is one of the levels, and the distance between levels."""
    require(2 <= num_bits <= 16, "num_bits must be between 2 and 16, inclusive, not {}", num_bits)
    first, last = int(narrow_range), 2**num_bits - 1
    step = (high - low) / (last - first)
    zero = ((first - low / step).nan_to_num().clamp(first, last) + 0.5).floor()
    return (first - zero) * step, (last - zero) * step, step


def _fake_quant_kernel(
    x: torch.Tensor, low: torch.Tensor, high: torch.Tensor, *, num_bits: int, narrow_range: bool
) -> torch.Tensor:
    unset = (low == 0) & (high == 0)
    low, high, step = _nudged_range(low, high, num_bits, narrow_range)
    levels = ((x.minimum(high).maximum(low) - low) / step + 0.5).floor()
    return torch.where(unset, 0.0, levels * step + low)


def _fake_quant_gradient_kernel(
    grad: torch.Tensor,
    x: torch.Tensor,
    low: torch.Tensor,
    high: torch.Tensor,
    *,
    num_bits: int,
    narrow_range: bool,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    # A range that is still zero, as at the start of training, lets the whole gradient through.
    unset = (low == 0) & (high == 0)
    low, high, _ = _nudged_range(low, high, num_bits, narrow_range)
    below, above = (x < low) & ~unset, (x > high) & ~unset
    return (
        grad * ((x >= low) & (x <= high) | unset),
        (grad * below).sum_to_size(low.shape),
        (grad * above).sum_to_size(high.shape),
    )


def _fixed_range(x: torch.Tensor, low: float, high: float) -> torch.Tensor:
    require(low < high, "min has to be smaller than max, was: {} >= {}", low, high)
    return x.new_tensor([low, high])


def _fake_quant_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    attrs = {key: op.attrs[key] for key in ("min", "max", "num_bits", "narrow_range") if key in op.attrs}
    grads = apply_op(op.type + "Gradient", [grad, *op.inputs], **attrs)
    return list(grads) if len(op.inputs) > 1 else [grads]


def _gradient_shapes(op: Operation) -> list[Dims]:
    return [x.dims for x in op.inputs[1:]]


for _type in ("FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"):
    define_op(_type, shape=same_shape, gradient=_fake_quant_gradient, effects=PURE)(_fake_quant_kernel)
    define_op(_type + "Gradient", shape=_gradient_shapes, gradient=UNDEFINED, effects=PURE)(
        _fake_quant_gradient_kernel
    )


@define_op("FakeQuantWithMinMaxArgs", shape=same_shape, gradient=_fake_quant_gradient, effects=PURE)
def _fake_quant_args_kernel(
    x: torch.Tensor, *, min: float, max: float, num_bits: int, narrow_range: bool
) -> torch.Tensor:
    return _fake_quant_kernel(x, *_fixed_range(x, min, max), num_bits=num_bits, narrow_range=narrow_range)


@define_op("FakeQuantWithMinMaxArgsGradient", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _fake_quant_args_gradient_kernel(
    grad: torch.Tensor, x: torch.Tensor, *, min: float, max: float, num_bits: int, narrow_range: bool
) -> torch.Tensor:
    low, high = _fixed_range(x, min, max)
    return _fake_quant_gradient_kernel(grad, x, low, high, num_bits=num_bits, narrow_range=narrow_range)[0]


def fake_quant_with_min_max_args(
    inputs: TensorLike,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Clamp to a fixed range and round to `num_bits` levels. The gradient passes inside the range."""
    attrs = {"min": min, "max": max, "num_bits": num_bits, "narrow_range": narrow_range}
    return apply_op("FakeQuantWithMinMaxArgs", [inputs], name, **attrs)


def fake_quant_with_min_max_args_gradient(
    gradients: TensorLike,
    inputs: TensorLike,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """The gradient of `fake_quant_with_min_max_args`."""
    attrs = {"min": min, "max": max, "num_bits": num_bits, "narrow_range": narrow_range}
    return apply_op("FakeQuantWithMinMaxArgsGradient", [gradients, inputs], name, **attrs)


def fake_quant_with_min_max_vars(
    inputs: TensorLike,
    min: TensorLike,
    max: TensorLike,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `fake_quant_with_min_max_args`, with scalar tensors for the range, which can be trained."""
    return apply_op(
        "FakeQuantWithMinMaxVars", [inputs, min, max], name, num_bits=num_bits, narrow_range=narrow_range
    )


def fake_quant_with_min_max_vars_gradient(
    gradients: TensorLike,
    inputs: TensorLike,
    min: TensorLike,
    max: TensorLike,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Any:
    """The three gradients of `fake_quant_with_min_max_vars`."""
    operands = [gradients, inputs, min, max]
    return apply_op(
        "FakeQuantWithMinMaxVarsGradient", operands, name, num_bits=num_bits, narrow_range=narrow_range
    )


def fake_quant_with_min_max_vars_per_channel(
    inputs: TensorLike,
    min: TensorLike,
    max: TensorLike,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `fake_quant_with_min_max_vars`, with one range for each position along the last axis."""
    op_type, operands = "FakeQuantWithMinMaxVarsPerChannel", [inputs, min, max]
    return apply_op(op_type, operands, name, num_bits=num_bits, narrow_range=narrow_range)


def fake_quant_with_min_max_vars_per_channel_gradient(
    gradients: TensorLike,
    inputs: TensorLike,
    min: TensorLike,
    max: TensorLike,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Any:
    """The three gradients of `fake_quant_with_min_max_vars_per_channel`."""
    op_type, operands = "FakeQuantWithMinMaxVarsPerChannelGradient", [gradients, inputs, min, max]
    return apply_op(op_type, operands, name, num_bits=num_bits, narrow_range=narrow_range)


@define_op(
    "QuantizeAndDequantizeV2",
    shape=same_shape,
    gradient=lambda op, grad: [grad, None, None],
    keeps_slices=True,
    effects=PURE,
)
def _quantize_and_dequantize_kernel(
    x: torch.Tensor,
    low: float,
    high: float,
    *,
    signed_input: bool,
    num_bits: int,
    range_given: bool,
    round_mode: str,
    narrow_range: bool,
) -> torch.Tensor:
    require(0 < num_bits < 63, "num_bits is out of range: {}", num_bits)
    if range_given:
        require(low <= high, "Invalid range: input_min {} > input_max {}", low, high)
    elif x.numel():
        low, high = (bound.item() for bound in x.aminmax())
    last = 2 ** (num_bits - signed_input) - 1
    first = -last - (not narrow_range) if signed_input else 0
    # The scale is the largest that keeps both ends of the range among the levels.
    scale = min(
        (level / end for level, end in ((first, low), (last, high)) if level * end > 0), default=math.inf
    )
    if scale == math.inf:
        return torch.zeros_like(x)
    levels = (x * scale).clamp(first, last) if range_given else x * scale
    return (levels.round() if round_mode == "HALF_TO_EVEN" else (levels + 0.5).floor()) / scale


@define_op("QuantizeAndDequantize", shape=same_shape, gradient=lambda op, grad: [grad], effects=PURE)
def _first_version_kernel(
    x: torch.Tensor,
    *,
    input_min: float,
    input_max: float,
    signed_input: bool,
    num_bits: int,
    range_given: bool,
) -> torch.Tensor:
    options = {"signed_input": signed_input, "range_given": range_given, "narrow_range": False}
    return _third_version_kernel(x, input_min, input_max, num_bits, **options)


@define_op(
    "QuantizeAndDequantizeV3", shape=same_shape, gradient=lambda op, grad: [grad, *[None] * 3], effects=PURE
)
def _third_version_kernel(
    x: torch.Tensor,
    low: float,
    high: float,
    bits: int,
    *,
    signed_input: bool,
    range_given: bool,
    narrow_range: bool,
) -> torch.Tensor:
    options = {"signed_input": signed_input, "range_given": range_given, "narrow_range": narrow_range}
    return _quantize_and_dequantize_kernel(x, low, high, num_bits=bits, round_mode="HALF_TO_EVEN", **options)


def quantize_and_dequantize(
    input: TensorLike,
    input_min: TensorLike,
    input_max: TensorLike,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
    narrow_range: bool = False,
) -> Tensor:
    """Round to `num_bits` levels around zero, over the input's own range unless `range_given`."""
    return apply_op(
        "QuantizeAndDequantizeV2",
        [input, input_min, input_max],
        name=name,
        signed_input=signed_input,
        num_bits=num_bits,
        range_given=range_given,
        round_mode=round_mode,
        narrow_range=narrow_range,
    )
