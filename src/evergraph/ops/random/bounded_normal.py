"""Normal values between any two bounds, by the rejection samplers of Robert (1995)."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import Effect, Ints, KernelContext, define_op, require
from evergraph.ops.random import variates
from evergraph.ops.random.philox import WORDS_PER_BLOCK, Philox
from evergraph.ops.random.seeds import op_stream, seed_attrs
from evergraph.ops.random.uniform_normal import requested_shape, sample_count, shape_tensor

# From a row of words for each try: the proposed values, and which are accepted.
_Proposer = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

# TensorFlow's constants, on which the stream depends.
_WIDE_BOUND = 1.3
_MOST_TRIES = 1000
_ROW_FOR_SCALARS = 100


def _proposer(low: float, high: float, dtype: DType) -> tuple[_Proposer, int]:
    """The sampler for standard bounds with `high >= 0`, and how many blocks of the stream a try takes."""
    root = math.hypot(low, 2)

    def normal(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z = variates.normal_floats(words, dtype)
        return z, (low <= z) & (z <= high)

    def uniform(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units, chances = np.hsplit(variates.unit_floats(words, dtype), 2)
        z = low + units * (high - low)
        return z, chances <= np.exp((max(low, 0) ** 2 - z * z) / 2)

    def exponential(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units, rate = variates.unit_floats(words, dtype), (low + root) / 2
        with np.errstate(divide="ignore"):
            z = low - np.log(units[:, 0::2]) / rate
        return z, (units[:, 1::2] <= np.exp(-((rate - z) ** 2) / 2)) & (z < high)

    if low < -_WIDE_BOUND or (high > _WIDE_BOUND and low <= 0):
        return normal, 1
    is_narrow = high - low < 2 * math.exp(0.5 + low * (low - root) / 4) / (low + root)
    return (uniform, 2) if is_narrow else (exponential, 1)


def _draw_row(start: Philox, count: int, low: float, high: float, dtype: DType) -> tuple[np.ndarray, Philox]:
    """`count` values, and the place where the next row starts."""
    propose, blocks = _proposer(low, high, dtype)
    tries = count
    while True:
        z, accepted = propose(start.words(tries * blocks * WORDS_PER_BLOCK).reshape(tries, -1))
        rows, columns = accepted.nonzero()
        if len(rows) >= count:
            return z[rows[:count], columns[:count]], start.skip(int(rows[count - 1] + 1) * blocks)
        require(tries < count * _MOST_TRIES, "No normal value fell within {} and {} deviations", low, high)
        tries *= 2


def _shape(op: Operation) -> Dims:
    if any((parameter.rank or 0) > 1 for parameter in op.inputs[1:]):
        raise ValueError("Shape must be at most rank 1 for the means, deviations and bounds")
    return requested_shape(op)


@define_op("ParameterizedTruncatedNormal", shape=_shape, gradient=None, effects=Effect.DRAWS)
def _kernel(
    shape: Ints,
    means: np.ndarray,
    stddevs: np.ndarray,
    minvals: np.ndarray,
    maxvals: np.ndarray,
    *,
    dtype: DType,
    context: KernelContext,
) -> np.ndarray:
    values, parameters = np.empty(sample_count(shape), dtype.numpy), (means, stddevs, minvals, maxvals)
    require(
        bool((stddevs > 0).all() and (minvals < maxvals).all()),
        "Invalid parameters: need stddevs > 0 and minvals < maxvals",
    )
    if all(parameter.size == 1 for parameter in parameters):
        rows, length = -(-values.size // _ROW_FOR_SCALARS), _ROW_FOR_SCALARS
    else:
        rows, length = shape[0], math.prod(shape[1:])
    place = op_stream(context).reserve(rows * 2 * _MOST_TRIES * (length + 3) // 4)
    by_row = zip(*(np.broadcast_to(parameter.ravel(), rows).tolist() for parameter in parameters))
    for first, (mean, stddev, low, high) in zip(range(0, values.size, length or 1), by_row):
        if high < mean or (math.isinf(low) and math.isfinite(high)):
            low, high, stddev = high, low, -stddev
        row = values[first : first + length]
        z, place = _draw_row(place, len(row), (low - mean) / stddev, (high - mean) / stddev, dtype)
        row[:] = z * stddev + mean
    return values.reshape(shape)


def parameterized_truncated_normal(
    shape: TensorLike,
    means: TensorLike = 0.0,
    stddevs: TensorLike = 1.0,
    minvals: TensorLike = -2.0,
    maxvals: TensorLike = 2.0,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normal values between bounds. A parameter is a scalar, or has one value for each row."""
    given = {"means": means, "stddevs": stddevs, "minvals": minvals, "maxvals": maxvals}
    with name_scope(name, "parameterized_truncated_normal", [shape, *given.values()]):
        shape = shape_tensor(shape)
        parameters = [convert_to_tensor(value, dtype, name=key) for key, value in given.items()]
        return apply_op("ParameterizedTruncatedNormal", [shape, *parameters], **seed_attrs(seed))
