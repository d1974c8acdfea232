"""Bringing the 32-bit results of quantized ops back to eight bits."""

from __future__ import annotations

import numpy as np

from evergraph.graph import DType
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.inference.levels import Ranged, Scale, require_types, same_ranged_shape

_ONE = 2**16


def _narrowed(levels: np.ndarray, low: float, high: float, new_low: float, new_high: float) -> Ranged:
    """In fixed point, with 16 bits of fraction."""
    target, width = Scale(new_low, new_high, np.uint8), float(np.float32(new_high - new_low))
    if not width:
        return target.around(np.zeros(levels.shape))
    factor = int(255 * _ONE * float(np.float32(high - low)) / width)
    middle = np.float32((low + high) / 2) * np.float32(255 / width) * _ONE
    shift = int(middle) - int(_ONE * new_low * 255 / width) + _ONE // 2
    fixed = np.floor(levels * (factor / 2**32)) + shift
    return target.around((fixed // _ONE).clip(0, 255))


@define_op("RequantizationRange", shape=lambda op: [(), ()], gradient=UNDEFINED, effects=PURE, exact=True)
def _range_kernel(
    levels: np.ndarray, low: float, high: float, *, Tinput: DType
) -> tuple[np.ndarray, np.ndarray]:
    require_types("RequantizationRange", "qint32", Tinput)
    scale = Scale(low, high, np.int32)
    least, most = scale.reals([levels.min(initial=scale.last), levels.max(initial=scale.first)])
    return np.array(min(least, 0), np.float32), np.array(most, np.float32)


@define_op("Requantize", shape=same_ranged_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _requantize_kernel(
    levels: np.ndarray,
    low: float,
    high: float,
    new_low: float,
    new_high: float,
    *,
    Tinput: DType,
    out_type: DType,
) -> Ranged:
    require_types("Requantize", "qint32 quint8", Tinput, out_type)
    require(new_low <= 0, "requested_output_min must be <= 0, but got {}", new_low)
    message = "requested_output_max must be >= requested_output_min, but got {} and {}"
    require(new_high >= new_low, message, new_high, new_low)
    return _narrowed(levels, low, high, new_low, new_high)


@define_op(
    "QuantizeDownAndShrinkRange", shape=same_ranged_shape, gradient=UNDEFINED, effects=PURE, exact=True
)
def _shrink_kernel(levels: np.ndarray, low: float, high: float, *, Tinput: DType, out_type: DType) -> Ranged:
    require_types("QuantizeDownAndShrinkRange", "qint32 quint8", Tinput, out_type)
    return _narrowed(levels, low, high, *map(float, _range_kernel(levels, low, high, Tinput=Tinput)))
