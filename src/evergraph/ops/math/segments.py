"""Reductions over groups of rows that integer ids pick out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Protocol

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    known_value,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.core.transfers import beside
from evergraph.ops.math.elementwise import describe
from evergraph.ops.math.nonfinite import is_surely_finite, without_nan

_WORST = {"amax": -math.inf, "amin": math.inf}


def segment_count(num_segments: Tensor) -> int | None:
    """The static value of a `num_segments` input."""
    with_rank(num_segments.dims, 0)
    count = known_value(num_segments)
    if count is not None and count < 0:
        raise ValueError(f"num_segments must be non-negative but is {count}")
    return None if count is None else int(count)


def _sorted_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    with_rank(op.inputs[1].dims, 1)
    return None if dims is None else (None, *dims[1:])


def _unsorted_shape(op: Operation) -> Dims:
    data, ids, count = op.inputs[0].dims, op.inputs[1].dims, segment_count(op.inputs[2])
    if data is None or ids is None:
        return None
    merge_dims(data[: len(ids)], ids)
    return (count, *data[len(ids) :])


def along_rows(vector: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    """One number for each row, shaped to broadcast against `like`."""
    return vector.reshape(vector.shape + (1,) * (like.ndim - 1))


def reduce_rows(
    rows: torch.Tensor, ids: torch.Tensor, count: int, how: str, empty: float = 0
) -> torch.Tensor:
    """Reduce the rows that share an id. A segment with no rows holds `empty`."""
    result = rows.new_full((count, *rows.shape[1:]), empty)
    # With 32-bit ids, `index_add_` makes a call for each row.
    given, ids = ids, beside(ids.long(), rows)
    if how == "sum":
        return result.index_add_(0, ids, rows)
    if how == "mean":
        sizes = along_rows(beside(torch.bincount(given, minlength=count).clamp_(min=1), rows), rows)
        rounding = None if rows.is_floating_point() or rows.is_complex() else "trunc"
        return result.index_add_(0, ids, rows).div(sizes, rounding_mode=rounding).to(rows.dtype)
    return result.scatter_reduce_(0, along_rows(ids, rows).expand_as(rows), rows, how, include_self=False)


def count_sorted_segments(ids: torch.Tensor) -> int:
    """The number of segments that sorted ids span."""
    require(ids.ndim == 1, "segment_ids should be a vector, got shape {}", list(ids.shape))
    if not len(ids):
        return 0
    last = int(ids[-1])
    least = min(int(ids[0]), last)
    require(least >= 0, "Segment id {} out of range: segment ids must be >= 0", least)
    require(
        bool((ids[1:] >= ids[:-1]).all()), "segment ids are not increasing. Sort them, or use an unsorted op."
    )
    return last + 1


def _define_sorted(op_type: str, how: str, gradient: Any) -> None:
    @define_op(op_type, shape=_sorted_shape, gradient=gradient, effects=PURE, host_inputs=(1,))
    def kernel(data: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        count = count_sorted_segments(ids)
        require(
            data.shape[:1] == ids.shape,
            "segment_ids should be the same size as dimension 0 of input: {} ids for shape {}",
            len(ids),
            list(data.shape),
        )
        if how in _WORST and not is_surely_finite(data):
            # A segment of one row is copied, and any other passes over NaN.
            alone = along_rows(beside(torch.bincount(ids)[ids] == 1, data), data)
            data = torch.where(alone, data, without_nan(data, _WORST[how]))
        return reduce_rows(data, ids, count, how, 1 if how == "prod" else 0)


def _unsorted_extremes(
    data: torch.Tensor, ids: torch.Tensor, count: int, how: str, start: float
) -> torch.Tensor:
    if not is_surely_finite(data):
        # A NaN replaces the extreme so far, and the segment's next row replaces the NaN.
        rows = along_rows(torch.arange(len(ids), device=ids.device), data)
        last_nan = reduce_rows(torch.where(data.isnan(), rows, -1), ids, count, "amax")[ids]
        last = reduce_rows(rows, ids, count, "amax")[ids]
        data = data.masked_fill((rows <= last_nan) & (rows != last), start)
    result = reduce_rows(data, ids, count, how, start)
    return result.clamp_(min=start) if how == "amax" else result.clamp_(max=start)


def _define_unsorted(op_type: str, how: str, gradient: Any) -> None:
    def reduced(data: torch.Tensor, ids: torch.Tensor, count: int, dtype: DType) -> torch.Tensor:
        if how in ("sum", "prod"):
            return reduce_rows(data, ids, count, how, int(how == "prod"))
        # The limits are those of the op's dtype, since a narrow one arrives widened.
        start = dtype.min if how == "amax" else dtype.max
        return _unsorted_extremes(data, ids, count, how, float(start) if dtype.is_floating else int(start))

    @define_op(op_type, shape=_unsorted_shape, gradient=gradient, effects=PURE)
    def kernel(data: torch.Tensor, ids: torch.Tensor, count: int, *, T: DType, on_gpu: bool) -> torch.Tensor:
        leading = data.shape[: ids.ndim]
        require(
            leading == ids.shape,
            "data.shape = {} does not start with segment_ids.shape = {}",
            list(data.shape),
            list(ids.shape),
        )
        if ids.ndim != 1:
            data, ids = data.reshape(ids.numel(), *data.shape[ids.ndim :]), ids.reshape(-1)
        if on_gpu:
            # TensorFlow's GPU kernel drops ids that are too large as well. A spare segment takes them all.
            require(count >= 0, "Input num_segments == {} must not be negative.", count)
            spared = ids.masked_fill((ids < 0) | (ids > count), count)
            return reduced(data, spared, count + 1, T)[:count]
        lowest, highest = map(int, ids.aminmax()) if len(ids) else (0, -1)
        if highest >= count:
            require(False, "segment_ids[{}] = {} is out of range [0, {})", int(ids.argmax()), highest, count)
        if lowest < 0:
            data, ids = data[ids >= 0], ids[ids >= 0]
        return reduced(data, ids, count, T)


class _Spreading:
    """Gives each row of an unsorted op's input its segment's value, and zero to rows with a negative id."""

    def __init__(self, ids: Tensor) -> None:
        self._ids, self.clipped = ids, ops.maximum(ids, ops.zeros_like(ids))
        self.is_kept: Tensor | None = None

    def __call__(self, per_segment: Tensor) -> Tensor:
        rows = ops.gather(per_segment, self.clipped)
        if self.is_kept is None:
            self.is_kept = self._aligned(self._ids >= 0, rows) & ops.ones_like(rows, "bool")
        return ops.where(self.is_kept, rows, ops.zeros_like(rows))

    @staticmethod
    def _aligned(mask: Tensor, rows: Tensor) -> Tensor:
        if mask.rank is None or rows.rank is None:
            ones = ops.ones([ops.rank(rows) - ops.rank(mask)], "int32")
            return ops.reshape(mask, ops.concat([ops.shape(mask), ones], 0))
        for _ in range(rows.rank - mask.rank):
            mask = ops.expand_dims(mask, -1)
        return mask


def _totals(op: Operation, values: Tensor) -> Tensor:
    """Sum `values` over the segments of `op`."""
    return apply_op("SegmentSum" if len(op.inputs) == 2 else "UnsortedSegmentSum", [values, *op.inputs[1:]])


def _for_data(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [grad] + [None] * (len(op.inputs) - 1)


def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    ids = op.inputs[1]
    return _for_data(op, ops.gather(grad, ids) if op.type == "SegmentSum" else _Spreading(ids)(grad))


def _mean_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, ids = op.inputs
    rank = ops.rank(x)
    column = ops.concat([ops.shape(ids), ops.fill(ops.expand_dims(rank - 1, 0), 1)], 0)
    counts = _totals(op, ops.fill(column, ops.constant(1, grad.dtype)))
    return _for_data(op, ops.gather(grad / counts, ids))


def _extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """Tied elements share their segment's gradient equally."""
    x, ids = op.inputs
    zeros, is_chosen = ops.zeros_like(x), ops.equal(x, ops.gather(op.outputs[0], ids))
    shares = ops.gather(grad / _totals(op, ops.cast(is_chosen, grad.dtype)), ids)
    return _for_data(op, ops.where(is_chosen, shares, zeros))


def _unsorted_extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    spread = _Spreading(op.inputs[1])
    is_chosen = ops.logical_and(ops.equal(op.inputs[0], spread(op.outputs[0])), spread.is_kept)
    shares = spread(grad / _totals(op, ops.cast(is_chosen, grad.dtype)))
    return _for_data(op, ops.where(is_chosen, shares, ops.zeros_like(shares)))


def _product_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """Each element's slope is the product of the rest of its segment: none if that has two zeros."""
    x, ids, count = op.inputs
    is_zero = ops.equal(x, 0)
    grad = ops.where(_totals(op, ops.cast(is_zero, "int32")) > 1, ops.zeros_like(grad), grad)
    without_zeros = unsorted_segment_prod(ops.where(is_zero, ops.ones_like(x), x), ids, count)
    spread = _Spreading(ids)
    whole, rest = (ops.gather(products, spread.clipped) for products in (op.outputs[0], without_zeros))
    slopes = ops.where(is_zero, rest, whole / x)
    return _for_data(op, spread(grad) * ops.conj(slopes))


_define_sorted("SegmentSum", "sum", _sum_gradient)
_define_sorted("SegmentMean", "mean", _mean_gradient)
_define_sorted("SegmentProd", "prod", UNDEFINED)
_define_sorted("SegmentMax", "amax", _extreme_gradient)
_define_sorted("SegmentMin", "amin", _extreme_gradient)
_define_unsorted("UnsortedSegmentSum", "sum", _sum_gradient)
_define_unsorted("UnsortedSegmentProd", "prod", _product_gradient)
_define_unsorted("UnsortedSegmentMax", "amax", _unsorted_extreme_gradient)
_define_unsorted("UnsortedSegmentMin", "amin", _unsorted_extreme_gradient)


class SortedBuilder(Protocol):
    def __call__(self, data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor: ...


class UnsortedBuilder(Protocol):
    def __call__(
        self, data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
    ) -> Tensor: ...


def _sorted_builder(kind: str, noun: str) -> SortedBuilder:
    def build(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
        return apply_op(f"Segment{kind}", [data, segment_ids], name=name)

    describe(
        build,
        f"segment_{kind.lower()}",
        f"Row i is the {noun} of the rows with id i. The ids must be sorted.",
    )
    return build


def _unsorted_builder(kind: str, noun: str) -> UnsortedBuilder:
    def build(
        data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
    ) -> Tensor:
        return apply_op(f"UnsortedSegment{kind}", [data, segment_ids, num_segments], name=name)

    doc = f"Row i is the {noun} of the slices with id i. Slices with a negative id are dropped."
    describe(build, f"unsorted_segment_{kind.lower()}", doc)
    return build


segment_sum = _sorted_builder("Sum", "sum")
segment_mean = _sorted_builder("Mean", "mean")
segment_prod = _sorted_builder("Prod", "product")
segment_max = _sorted_builder("Max", "maximum")
segment_min = _sorted_builder("Min", "minimum")
unsorted_segment_sum = _unsorted_builder("Sum", "sum")
unsorted_segment_prod = _unsorted_builder("Prod", "product")
unsorted_segment_max = _unsorted_builder("Max", "maximum")
unsorted_segment_min = _unsorted_builder("Min", "minimum")


def _scaled_sum(
    data: TensorLike, ids: TensorLike, num_segments: TensorLike, divisor: Callable[[Tensor], Tensor]
) -> Tensor:
    """Each segment's sum, over a function of its size."""
    data, ids = convert_to_tensor(data), convert_to_tensor(ids)
    sizes = unsorted_segment_sum(ops.ones(ops.shape(ids), data.dtype), ids, num_segments)
    shape: TensorLike
    if data.rank is None or ids.rank is None:
        shape = ops.concat([ops.shape(sizes), ops.ones([ops.rank(data) - ops.rank(ids)], "int32")], 0)
    else:
        shape = [num_segments] + [1] * (data.rank - ids.rank)
    sizes = ops.maximum(ops.reshape(sizes, shape), 1)
    return unsorted_segment_sum(data, ids, num_segments) / divisor(sizes)


def unsorted_segment_mean(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Row i is the mean of the slices with id i, or zero if there are none."""
    with name_scope(name, "UnsortedSegmentMean"):
        return _scaled_sum(data, segment_ids, num_segments, lambda sizes: sizes)


def unsorted_segment_sqrt_n(
    data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
) -> Tensor:
    """Row i is the sum of the slices with id i, over the root of their number."""
    with name_scope(name, "UnsortedSegmentSqrtN"):
        return _scaled_sum(data, segment_ids, num_segments, ops.sqrt)
