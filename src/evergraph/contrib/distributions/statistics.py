"""Statistics of samples."""

from __future__ import annotations

from typing import Any

from evergraph import ops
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
