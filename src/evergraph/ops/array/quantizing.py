"""Conversion between floats and the quantized integer types."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.array.concat_stack import joined_dims
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, same_shape


def round_away(x: Any) -> Any:
    return np.trunc(x + np.copysign(0.5, x))


def _rounded32(x: ArrayLike) -> np.ndarray:
    return np.asarray(round_away(np.asarray(x, np.float64)), np.float32)


# A level that is off by one is off by 0.4% of the range, and the next layer's range follows from its input's.
# So these two round after each step, in the precision in which TensorFlow's kernels convert whole tensors.


def min_first_levels(reals: np.ndarray, low: float, high: float, dtype: DTypeLike) -> np.ndarray:
    """The nearest levels, in a range that is shifted so that zero falls on one."""
    first, last = np.iinfo(dtype).min, np.iinfo(dtype).max
    scale = np.float32((last - first) / float(np.float32(high - low)) if high != low else 0)
    start = _rounded32(np.float32(low) * scale) - np.float32(first)
    return np.asarray(np.float64(_rounded32(reals * scale) - start).clip(first, last)).astype(dtype)


def min_first_reals(levels: np.ndarray, low: float, high: float) -> np.ndarray:
    """The inverse of `min_first_levels`."""
    first, last = np.iinfo(levels.dtype).min, np.iinfo(levels.dtype).max
    step = np.float32(float(np.float32(high - low)) / (last - first))
    start = _rounded32(np.float32(low) / step) * step if step else np.float32(low)
    return np.asarray(start - np.float32(first) * step + levels.astype(np.float32) * step)


def _quantize_shape(op: Operation) -> list[Dims]:
    return [op.inputs[0].dims, (), ()]


@define_op("QuantizeV2", shape=_quantize_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _quantize_kernel(
    x: np.ndarray, low: float, high: float, *, T: DType, mode: str, round_mode: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    require(low <= high, "input_max_range must be larger than input_min_range, got {} and {}", high, low)
    require(
        round_mode != "HALF_TO_EVEN" or mode == "SCALED", "HALF_TO_EVEN needs the mode SCALED, not {}", mode
    )
    first, last = np.iinfo(T.numpy).min, np.iinfo(T.numpy).max
    # The range always holds zero, and is never empty.
    least_width = np.float32(max(1, abs(low), abs(high))) / np.float32(100)
    low = min(low, 0)
    high = max(high, float(np.float32(low) + least_width), 0)
    scale = (last - first) / (high - low)
    if mode == "SCALED":
        scale = min(
            (level / end for level, end in ((first, low), (last, high)) if level * end > 0), default=1
        )
        low, high = first / scale, last / scale
        levels = np.rint(x * scale) if round_mode == "HALF_TO_EVEN" else round_away(x * scale)
    elif mode == "MIN_FIRST":
        levels = min_first_levels(x, low, high, T.numpy)
    else:
        levels = round_away((x - low) * scale + first)
    result = np.clip(np.asarray(levels, np.float64), first, last).astype(T.numpy)
    return result, np.array(low, np.float32), np.array(high, np.float32)


@define_op("Dequantize", shape=same_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _dequantize_kernel(levels: np.ndarray, low: float, high: float, *, mode: str) -> np.ndarray:
    first, last = np.iinfo(levels.dtype).min, np.iinfo(levels.dtype).max
    if mode == "SCALED":
        return np.asarray(levels * (max(low / first, high / last) if first else high / last), np.float32)
    if mode == "MIN_FIRST":
        return min_first_reals(levels, low, high)
    step = (high - low) / (last - first)
    return np.asarray((levels - float(first)) * step + low, np.float32)


def _concat_shape(op: Operation) -> list[Dims]:
    return [joined_dims(op.inputs[1 : op.attrs["N"] + 1], op.inputs[0]), (), ()]


@define_op("QuantizedConcat", shape=_concat_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _concat_kernel(
    axis: int, parts: list[np.ndarray], lows: list[float], highs: list[float], *, T: DType
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    low, high = min(0, *lows), max(highs)
    if np.iinfo(T.numpy).min < 0:
        high = max(-low, abs(high))
        low = -high

    def in_common_range(levels: np.ndarray, own_low: float, own_high: float) -> np.ndarray:
        if (own_low, own_high) == (low, high):
            return levels
        floats = _dequantize_kernel(levels, own_low, own_high, mode="MIN_FIRST")
        return _quantize_kernel(floats, low, high, T=T, mode="MIN_FIRST", round_mode="HALF_AWAY_FROM_ZERO")[0]

    joined = np.concatenate(list(map(in_common_range, parts, lows, highs)), axis)
    return joined, np.array(low, np.float32), np.array(high, np.float32)


def quantized_concat(
    concat_dim: TensorLike,
    values: list[TensorLike],
    input_mins: list[TensorLike],
    input_maxes: list[TensorLike],
    name: str | None = None,
) -> Any:
    """`(output, output_min, output_max)`: quantized tensors joined, in a range that covers theirs."""
    return apply_op("QuantizedConcat", [concat_dim, values, input_mins, input_maxes], name)


def quantize(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    T: Any,
    mode: str = "MIN_COMBINED",
    round_mode: str = "HALF_AWAY_FROM_ZERO",
    name: str | None = None,
) -> Any:
    """`(output, output_min, output_max)`: the input as levels of the type `T`, and their range."""
    return apply_op("QuantizeV2", [input, min_range, max_range], name, T=T, mode=mode, round_mode=round_mode)


def quantize_v2(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    T: Any,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
    round_mode: str = "HALF_AWAY_FROM_ZERO",
) -> Any:
    """`quantize`, with its last two parameters the other way round."""
    return quantize(input, min_range, max_range, T, mode, round_mode, name)


def dequantize(
    input: TensorLike,
    min_range: TensorLike,
    max_range: TensorLike,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
) -> Tensor:
    """The floats that quantized levels stand for, given the range and the mode that made them."""
    return apply_op("Dequantize", [input, min_range, max_range], name, mode=mode)
