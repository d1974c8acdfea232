"""Means, variances and other summaries of a tensor's values."""

from __future__ import annotations

import math
from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    constant,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
)


def _widened(x: Tensor) -> Tensor:
    # Sums of squares soon overflow half precision.
    return ops.cast(x, dtypes.float32) if x.dtype.base_dtype == dtypes.float16 else x


def _finish(
    mean: Tensor, variance: Tensor, axes: TensorLike, keep: bool | None, dtype: DType
) -> tuple[Tensor, Tensor]:
    if not keep:
        mean, variance = ops.squeeze(mean, axes), ops.squeeze(variance, axes)
    return ops.cast(mean, dtype.base_dtype), ops.cast(variance, dtype.base_dtype)


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the biased variance over `axes`. `shift` is a numerical hint that is not needed.

    Args:
        x: Any floating-point tensor.
        axes: Those that are averaged over: `[0, 1, 2]` for each channel of NHWC images.
        keep_dims, keepdims: Keep them with size 1, in either spelling.
    """
    keep = renamed("keepdims", keepdims, "keep_dims", keep_dims)
    with name_scope(name, "moments", [x, axes]):
        x = convert_to_tensor(x, name="x")
        wide = _widened(x)
        mean = ops.reduce_mean(wide, axes, keepdims=True, name="mean")
        # Deviations sum to zero, so the mean contributes nothing to the variance's gradient.
        squares = ops.squared_difference(wide, ops.stop_gradient(mean))
        return _finish(
            mean, ops.reduce_mean(squares, axes, keepdims=True, name="variance"), axes, keep, x.dtype
        )


def weighted_moments(
    x: TensorLike,
    axes: TensorLike,
    frequency_weights: TensorLike,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """`moments`, with each element counted as often as its weight says."""
    keep = renamed("keepdims", keepdims, "keep_dims", keep_dims)
    with name_scope(name, "weighted_moments", [x, frequency_weights, axes]):
        x, weights = (
            convert_to_tensor(x, name="x"),
            convert_to_tensor(frequency_weights, name="frequency_weights"),
        )
        wide = _widened(x)
        weights = ops.cast(weights, wide.dtype.base_dtype)

        def total(values: Tensor, name: str) -> Tensor:
            return ops.reduce_sum(values, axes, keepdims=True, name=name)

        weighted = total(weights * wide, "weighted_input_sum")
        scale = ops.reciprocal(total(weights + ops.zeros_like(wide), "sum_of_weights"), name="inv_weight_sum")
        mean = ops.multiply(weighted, scale)
        variance = ops.multiply(total(weights * ops.squared_difference(wide, mean), "weighted_distsq"), scale)
        return _finish(mean, variance, axes, keep, x.dtype)


def sufficient_statistics(
    x: TensorLike,
    axes: Sequence[int],
    shift: TensorLike = None,
    keep_dims: bool | None = None,
    name: str | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """The count, the sum and the sum of squares of `x - shift` over `axes`, and the shift."""
    keep, axes = bool(renamed("keepdims", keepdims, "keep_dims", keep_dims)), sorted(set(axes))
    with name_scope(name, "sufficient_statistics", [x, shift]):
        x = convert_to_tensor(x, name="x")
        dtype, sizes = x.dtype.base_dtype, [x.shape[axis].value for axis in axes]
        if None in sizes:
            count = ops.reduce_prod(ops.gather(ops.cast(ops.shape(x), dtype), axes), name="count")
        else:
            count = constant(math.prod(sizes), dtype)
        if shift is None:
            values, squares = x, ops.square(x)
        else:
            shift = convert_to_tensor(shift, name="shift")
            values, squares = ops.subtract(x, shift), ops.squared_difference(x, shift)
        total = ops.reduce_sum(values, axes, keepdims=keep, name="mean_ss")
        return count, total, ops.reduce_sum(squares, axes, keepdims=keep, name="var_ss"), shift


def normalize_moments(
    counts: TensorLike,
    mean_ss: TensorLike,
    variance_ss: TensorLike,
    shift: TensorLike,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and variance, from what `sufficient_statistics` returns."""
    with name_scope(name, "normalize", [counts, mean_ss, variance_ss, shift]):
        scale = ops.reciprocal(counts, name="divisor")
        shifted = ops.multiply(mean_ss, scale, name="mean" if shift is None else "shifted_mean")
        mean = shifted if shift is None else ops.add(shifted, shift, name="mean")
        return mean, ops.subtract(ops.multiply(variance_ss, scale), ops.square(shifted), name="variance")


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    """The share of elements that are zero, as a float32; NaN if there are none."""
    with name_scope(name, "zero_fraction", [value]):
        value = convert_to_tensor(value, name="value")
        size = ops.size(value, out_type=dtypes.int64)

        def count_nonzero(dtype: DType) -> Tensor:
            with name_scope("count_nonzero"):
                nonzero = ops.not_equal(value, ops.zeros([], value.dtype.base_dtype))
                count = ops.reduce_sum(ops.cast(nonzero, dtype), name="nonzero_count")
            return ops.cast(count, dtypes.int64)

        # Summaries call this in the middle of seeded models, so the count of ops must be TensorFlow's.
        fits = size <= dtypes.int32.max
        nonzero = ops.cond(fits, lambda: count_nonzero(dtypes.int32), lambda: count_nonzero(dtypes.int64))
        with name_scope("counts_to_fraction"):
            fraction = ops.cast(size - nonzero, dtypes.float32) / ops.cast(size, dtypes.float32)
        return ops.identity(fraction, "fraction")
