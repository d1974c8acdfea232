"""Convolution and pooling of 8-bit values that come with the real range they stand for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph.graph import Dims, DType, Operation, TensorLike, apply_op, dtypes
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank
from evergraph.ops.nn import conv_ops, pool_ops, windows

_Ranged = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def _pool_shape(op: Operation) -> list[Dims]:
    return [pool_ops.pooled_shape(op), (), ()]


@define_op("QuantizedMaxPool", shape=_pool_shape, gradient=UNDEFINED, effects=PURE)
def _max_pool_kernel(x: torch.Tensor, low: torch.Tensor, high: torch.Tensor, **attrs: Any) -> _Ranged:
    return pool_ops.max_pool_kernel(x, **attrs), low, high


@define_op("QuantizedAvgPool", shape=_pool_shape, gradient=UNDEFINED, effects=PURE)
def _avg_pool_kernel(x: torch.Tensor, low: torch.Tensor, high: torch.Tensor, **attrs: Any) -> _Ranged:
    return pool_ops.avg_pool_kernel(x.double(), **attrs).to(x.dtype), low, high


def _conv_shape(op: Operation) -> list[Dims]:
    batch, *sizes, _ = with_rank(op.inputs[0].dims, 4)
    *window, _, filters = with_rank(op.inputs[1].dims, 4)
    return [(batch, *windows.static_output_sizes(sizes, window, op.attrs), filters), (), ()]


def _centred(levels: torch.Tensor, low: float, high: float) -> torch.Tensor:
    """Shift the levels so that the one that stands for zero is zero. Float64 holds their sums exactly."""
    require(levels.dtype == torch.uint8, "QuantizedConv2D takes only quint8 values")
    return levels.double() + (0 if low == high else math.floor(low * 255 / (high - low) + 0.5))


@define_op("QuantizedConv2D", shape=_conv_shape, gradient=UNDEFINED, effects=PURE)
def _conv_kernel(
    x: torch.Tensor, filter: torch.Tensor, x_low: float, x_high: float, low: float, high: float, **attrs: Any
) -> _Ranged:
    require(attrs["out_type"] == dtypes.qint32, "QuantizedConv2D gives only qint32 values")
    sliding = conv_ops.Sliding.of({**attrs, "data_format": "NHWC"})
    sums = conv_ops.convolve(_centred(x, x_low, x_high), _centred(filter, low, high), sliding)
    steps = np.array([x_high - x_low, high - low], np.float32) / np.float32(255)
    limit = torch.tensor(float(steps.prod()) * 2**31, device=x.device)
    return sums.int(), -limit, limit


def quantized_max_pool(
    input: TensorLike,
    min_input: TensorLike,
    max_input: TensorLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Any:
    """`max_pool` of quantized images, and their unchanged range."""
    return apply_op(
        "QuantizedMaxPool", [input, min_input, max_input], name, ksize=ksize, strides=strides, padding=padding
    )


def quantized_avg_pool(
    input: TensorLike,
    min_input: TensorLike,
    max_input: TensorLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Any:
    """`avg_pool` of quantized images, rounded down, and their unchanged range."""
    return apply_op(
        "QuantizedAvgPool", [input, min_input, max_input], name, ksize=ksize, strides=strides, padding=padding
    )


def quantized_conv2d(
    input: TensorLike,
    filter: TensorLike,
    min_input: TensorLike,
    max_input: TensorLike,
    min_filter: TensorLike,
    max_filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    out_type: DType = dtypes.qint32,
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Any:
    """`conv2d` of quantized operands, and the real range that the 32-bit results stand for."""
    inputs = [input, filter, min_input, max_input, min_filter, max_filter]
    return apply_op(
        "QuantizedConv2D",
        inputs,
        name,
        strides=strides,
        padding=padding,
        out_type=out_type,
        dilations=dilations,
    )
