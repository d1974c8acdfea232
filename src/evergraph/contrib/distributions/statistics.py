"""Statistics of samples."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import vector_size
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, static_value

# Positions count down from the largest value, which decides how "nearest" breaks ties.
_ROUNDINGS = {"lower": ops.ceil, "higher": ops.floor, "nearest": ops.round}


def _reduced_axes(x: Tensor, axis: Any) -> list[int]:
    axes = static_value(convert_to_tensor(axis))
    if axes is None or x.rank is None:
        raise ValueError("percentile needs an `axis` that is a constant, and an `x` of known rank.")
    return [int(each) % x.rank for each in axes.ravel()]


def percentile(
    x: TensorLike,
    q: TensorLike,
    axis: Any = None,
    interpolation: str | None = None,
    keep_dims: bool = False,
    validate_args: bool = False,
    name: str | None = None,
) -> Tensor:
    """The element `q` percent of the way from the smallest to the largest, over `axis` or all axes."""
    if interpolation not in (None, *_ROUNDINGS):
        raise ValueError(f"Argument 'interpolation' must be in {list(_ROUNDINGS)}. Found {interpolation}")
    with name_scope(name, "percentile", [x, q]):
        x, q = convert_to_tensor(x, name="x"), ops.cast(q, dtypes.float64)
        q.shape.assert_has_rank(0)
        if validate_args:
            q = ops.with_dependencies([ops.assert_non_negative(q), ops.assert_non_negative(100 - q)], q)
        if axis is None:
            axes, rows = None, ops.reshape(x, [-1])
        else:
            axes, shape = _reduced_axes(x, axis), ops.shape(x)
            kept = {i: size for i, size in enumerate(x.shape.as_list()) if i not in axes}
            sizes = [shape[i] if size is None else size for i, size in kept.items()]
            rows = ops.reshape(ops.transpose(x, [*kept, *axes]), [*sizes, -1])
        last = ops.shape(rows)[-1] - 1
        position = _ROUNDINGS[interpolation or "nearest"](ops.cast(last, q.dtype) * (1 - q / 100))
        position = ops.clip_by_value(ops.cast(position, dtypes.int32), 0, last)
        result = ops.sort(rows, direction="DESCENDING")[..., position]
        if keep_dims:
            for each in range(len(x.shape)) if axes is None else sorted(axes):
                result = ops.expand_dims(result, each)
        return result


def auto_correlation(
    x: TensorLike,
    axis: int = -1,
    max_lags: TensorLike = None,
    center: bool = True,
    normalize: bool = True,
    name: str = "auto_correlation",
) -> Tensor:
    """For each lag up to `max_lags`, the mean product of elements that far apart along `axis`."""
    with name_scope(name, values=[x]):
        x = convert_to_tensor(x, name="x")
        order = list(range(len(x.shape)))
        order[axis], order[-1] = order[-1], order[axis]
        rows, dtype = ops.transpose(x, order), x.dtype.base_dtype
        if center:
            rows -= ops.reduce_mean(rows, -1, keepdims=True)
        # The zeros keep the circular correlation from wrapping around.
        padded = ops.concat([rows, ops.zeros_like(rows)], -1)
        spectrum = ops.signal.fft(padded if dtype.is_complex else ops.complex(padded, ops.zeros_like(padded)))
        sums = ops.signal.ifft(spectrum * ops.conj(spectrum))
        length = vector_size(rows)
        lags = length
        if max_lags is not None:
            is_static = isinstance(length, int) and isinstance(max_lags, int)
            lags = min(length, max_lags + 1) if is_static else ops.minimum(length, max_lags + 1)
        means = (sums if dtype.is_complex else ops.real(sums))[..., :lags] / ops.cast(
            length - ops.range(lags), dtype
        )
        return ops.transpose(means / means[..., :1] if normalize else means, order)
