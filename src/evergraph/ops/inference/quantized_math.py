"""Sums, products, activations and resizes of eight-bit graphs."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import torch

from evergraph.graph import Dims, DType, Operation
from evergraph.ops.array.quantizing import min_first_reals
from evergraph.ops.array.reshaping import reshape_kernel, reshaped_dims
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    broadcast_dims,
    define_op,
    merge_size,
    require,
    to_numpy,
    to_torch,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.image.resize_ops import linear_taps, resize_bilinear_kernel, resized_dims
from evergraph.ops.inference.levels import Ranged, Scale, require_types, same_ranged_shape

_define = functools.partial(define_op, gradient=UNDEFINED, effects=PURE, exact=True)


def _broadcast_shape(op: Operation) -> list[Dims]:
    return [broadcast_dims(op.inputs[0].dims, op.inputs[1].dims), (), ()]


def _centred(levels: np.ndarray, scale: Scale) -> np.ndarray:
    """The levels' distances from the one that stands for zero. Float64 holds their sums exactly."""
    return levels.astype(np.float64) - scale.unclamped(0)


def _scale_of_products(first: Scale, second: Scale) -> Scale:
    limit = float(np.float32(first.step) * np.float32(second.step)) * 2**31
    return Scale(-limit, limit, np.int32)


def _matmul_shape(op: Operation) -> list[Dims]:
    rows, inner = with_rank(op.inputs[0].dims, 2)[:: -1 if op.attrs["transpose_a"] else 1]
    other, columns = with_rank(op.inputs[1].dims, 2)[:: -1 if op.attrs["transpose_b"] else 1]
    merge_size(inner, other)
    return [(rows, columns), (), ()]


@_define("QuantizedMatMul", shape=_matmul_shape)
def _matmul_kernel(
    a: np.ndarray, b: np.ndarray, a_low: float, a_high: float, b_low: float, b_high: float, **attrs: Any
) -> Ranged:
    require_types("QuantizedMatMul", "quint8 quint8 qint32", attrs["T1"], attrs["T2"], attrs["Toutput"])
    require(a.ndim == b.ndim == 2, "Both operands must be matrices, got {} and {}", a.shape, b.shape)
    require(a_high > a_low and b_high > b_low, "Each operand's max must be larger than its min.")
    first, second = Scale(a_low, a_high, a.dtype), Scale(b_low, b_high, b.dtype)
    a, b = a.T if attrs["transpose_a"] else a, b.T if attrs["transpose_b"] else b
    sums = to_torch(_centred(a, first)) @ to_torch(_centred(b, second))
    return _scale_of_products(first, second).around(to_numpy(sums.long()))


@_define("QuantizedMul", shape=_broadcast_shape)
def _mul_kernel(
    x: np.ndarray, y: np.ndarray, x_low: float, x_high: float, y_low: float, y_high: float, **attrs: Any
) -> Ranged:
    require_types("QuantizedMul", "quint8 quint8 qint32", attrs["T1"], attrs["T2"], attrs["Toutput"])
    first, second = Scale(x_low, x_high, x.dtype), Scale(y_low, y_high, y.dtype)
    return _scale_of_products(first, second).around(_centred(x, first) * _centred(y, second))


def _scale_of_sums(headroom: int, *ends: float) -> Scale:
    limit = max(map(abs, ends)) * headroom
    return Scale(-limit, limit, np.int32)


@_define("QuantizedAdd", shape=_broadcast_shape)
def _add_kernel(
    x: np.ndarray, y: np.ndarray, x_low: float, x_high: float, y_low: float, y_high: float, **attrs: Any
) -> Ranged:
    require_types("QuantizedAdd", "quint8 quint8 qint32", attrs["T1"], attrs["T2"], attrs["Toutput"])
    total = _scale_of_sums(2**14, x_low, x_high, y_low, y_high)

    def widened(levels: np.ndarray, low: float, high: float, is_lone: bool) -> np.ndarray:
        own = Scale(low, high, levels.dtype)
        if is_lone:
            return total.unclamped(own.reals(levels))
        # TensorFlow rounds the step once, and not each value.
        zero, one = total.unclamped(own.reals([0, 1]))
        return zero + levels.astype(np.int64) * (one - zero)

    first = widened(x, x_low, x_high, x.size == 1)
    return total.around(first + widened(y, y_low, y_high, y.size == 1 and x.size != 1))


def _bias_add_shape(op: Operation) -> list[Dims]:
    dims, (depth,) = with_rank_at_least(op.inputs[0].dims, 2), with_rank(op.inputs[1].dims, 1)
    return [dims and (*dims[:-1], merge_size(dims[-1], depth)), (), ()]


@_define("QuantizedBiasAdd", shape=_bias_add_shape)
def _bias_add_kernel(
    x: np.ndarray, bias: np.ndarray, x_low: float, x_high: float, low: float, high: float, *, out_type: DType
) -> Ranged:
    require_types("QuantizedBiasAdd", "qint32", out_type)
    message = "Must provide as many biases as the last dimension of the input tensor: {} vs. {}"
    require(x.ndim >= 2 and bias.shape == x.shape[-1:], message, list(bias.shape), list(x.shape))
    total = _scale_of_sums(2**17, x_low, x_high, low, high)
    terms = min_first_reals(x, x_low, x_high), min_first_reals(bias, low, high)
    return total.around(np.add(*map(total.levels_in_float32, terms)) + total.levels(0))


def _clipped(x: np.ndarray, low: float, high: float, ceiling: float | None) -> Ranged:
    scale = Scale(low, high, x.dtype)
    return scale.around(x.clip(scale.levels(0), None if ceiling is None else scale.levels(ceiling)))


@_define("QuantizedRelu", shape=same_ranged_shape)
def _relu_kernel(x: np.ndarray, low: float, high: float, *, Tinput: DType, out_type: DType) -> Ranged:
    require_types("QuantizedRelu", f"{Tinput.name} {Tinput.name}", Tinput, out_type)
    return _clipped(x, low, high, None)


@_define("QuantizedRelu6", shape=same_ranged_shape)
def _relu6_kernel(x: np.ndarray, low: float, high: float, *, Tinput: DType, out_type: DType) -> Ranged:
    require_types("QuantizedRelu6", f"{Tinput.name} {Tinput.name}", Tinput, out_type)
    return _clipped(x, low, high, 6)


@_define("QuantizedReshape", shape=lambda op: [reshaped_dims(op), (), ()])
def _reshape_kernel(
    x: torch.Tensor, shape: Ints, low: np.ndarray, high: np.ndarray
) -> tuple[torch.Tensor, np.ndarray, np.ndarray]:
    return reshape_kernel(x, shape), low.reshape(()), high.reshape(())


@_define("QuantizedResizeBilinear", shape=lambda op: [resized_dims(*op.inputs[:2]), (), ()])
def _resize_kernel(
    images: torch.Tensor,
    size: Ints,
    low: np.ndarray,
    high: np.ndarray,
    *,
    align_corners: bool,
    half_pixel_centers: bool,
) -> tuple[torch.Tensor, np.ndarray, np.ndarray]:
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    if images.is_floating_point():
        return resize_bilinear_kernel(images, size, **options), low, high
    one = 2 ** (7 if images.dtype is torch.uint8 else 30)
    (rows, down), (columns, across) = linear_taps(images, size, **options)
    left, right = (images.long().index_select(2, sources) for sources in columns)
    blended = left * one + (right - left) * (across[1] * one).long()[:, None]
    top, bottom = (blended.index_select(1, sources) for sources in rows)
    fixed = top + (bottom - top).div(one, rounding_mode="trunc") * (down[1] * one).long()[:, None, None]
    return (fixed + one // 2).div(one, rounding_mode="trunc").to(images.dtype), low, high
