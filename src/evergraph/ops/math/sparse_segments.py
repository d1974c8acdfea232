"""Segment reductions over a selection of rows, as sparse embedding lookups need."""

from __future__ import annotations

from typing import Protocol

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.core.transfers import beside
from evergraph.ops.math.elementwise import describe
from evergraph.ops.math.segments import along_rows, count_sorted_segments, reduce_rows, segment_count

# Each sum is divided by this power of its segment's size.
_SIZE_POWERS = {"Sum": 0, "Mean": 1, "SqrtN": 0.5}


def _shape(op: Operation) -> Dims:
    data, indices, ids, *count = op.inputs
    dims = with_rank_at_least(data.dims, 1)
    merge_dims(with_rank(indices.dims, 1), with_rank(ids.dims, 1))
    rows = segment_count(count[0]) if count else None
    return None if dims is None else (rows, *dims[1:])


def _check_indices(indices: torch.Tensor, ids: torch.Tensor, rows: int) -> None:
    require(
        indices.shape == ids.shape,
        "segment_ids and indices should have same size: {} vs {}",
        len(ids),
        len(indices),
    )
    outside = ((indices < 0) | (indices >= rows)).nonzero()
    if len(outside):
        position = int(outside[0])
        require(False, "Bad: indices[{}] == {} out of range [0, {})", position, int(indices[position]), rows)


def _scaled(segments: torch.Tensor, ids: torch.Tensor, power: float) -> torch.Tensor:
    if not power:
        return segments
    sizes = beside(torch.bincount(ids, minlength=len(segments)).clamp_(min=1), segments).to(segments.dtype)
    return segments / along_rows(sizes**power, segments)


def _define_family(kind: str, power: float) -> None:
    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        data, indices, ids = op.inputs[:3]
        rows = ops.shape(data)[0]
        if power:
            for_data = apply_op(f"SparseSegment{kind}Grad", [grad, indices, ids, rows])
        else:
            for_data = ops.unsorted_segment_sum(ops.gather(grad, ids), indices, rows)
        return [for_data] + [None] * (len(op.inputs) - 1)

    def reduce(data: torch.Tensor, indices: torch.Tensor, ids: torch.Tensor, count: int) -> torch.Tensor:
        _check_indices(indices, ids, len(data))
        rows = data.index_select(0, beside(indices, data))
        return _scaled(reduce_rows(rows, beside(ids, data), count, "sum"), ids, power)

    @define_op(f"SparseSegment{kind}", shape=_shape, gradient=gradient, effects=PURE, host_inputs=(1, 2))
    def kernel(data: torch.Tensor, indices: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        return reduce(data, indices, ids, count_sorted_segments(ids))

    @define_op(
        f"SparseSegment{kind}WithNumSegments",
        shape=_shape,
        gradient=gradient,
        effects=PURE,
        host_inputs=(1, 2),
    )
    def counted_kernel(
        data: torch.Tensor, indices: torch.Tensor, ids: torch.Tensor, count: int
    ) -> torch.Tensor:
        require(count_sorted_segments(ids) <= count, "segment ids must be < num_segments, which is {}", count)
        return reduce(data, indices, ids, count)

    def gradient_kernel(
        grad: torch.Tensor, indices: torch.Tensor, ids: torch.Tensor, rows: int
    ) -> torch.Tensor:
        _check_indices(indices, ids, rows)
        if len(ids):
            require(
                int(ids[-1]) < len(grad),
                "Invalid number of segments: {} ids end at {}",
                len(grad),
                int(ids[-1]),
            )
            outside = ids[(ids < 0) | (ids >= len(grad))].tolist()
            require(not outside, "Segment id {} out of range [0, {})", outside and outside[0], len(grad))
        require(
            not len(ids) or 0 <= ids.min() <= ids.max() < len(grad),
            "Segment id out of range [0, {})",
            len(grad),
        )
        return reduce_rows(
            _scaled(grad, ids, power).index_select(0, beside(ids, grad)), beside(indices, grad), rows, "sum"
        )

    if power:
        define_op(
            f"SparseSegment{kind}Grad", shape=_shape, gradient=UNDEFINED, effects=PURE, host_inputs=(1, 2)
        )(gradient_kernel)


for _kind, _power in _SIZE_POWERS.items():
    _define_family(_kind, _power)


class SparseSegmentBuilder(Protocol):
    def __call__(
        self,
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        name: str | None = None,
        num_segments: TensorLike = None,
    ) -> Tensor: ...


def _builder(public_name: str, kind: str, noun: str) -> SparseSegmentBuilder:
    def build(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        name: str | None = None,
        num_segments: TensorLike = None,
    ) -> Tensor:
        if num_segments is None:
            return apply_op(f"SparseSegment{kind}", [data, indices, segment_ids], name=name)
        return apply_op(
            f"SparseSegment{kind}WithNumSegments", [data, indices, segment_ids, num_segments], name=name
        )

    describe(build, public_name, f"Gather the rows at `indices`, and give each sorted segment's {noun}.")
    return build


sparse_segment_sum = _builder("sparse_segment_sum", "Sum", "sum")
sparse_segment_mean = _builder("sparse_segment_mean", "Mean", "mean")
sparse_segment_sqrt_n = _builder("sparse_segment_sqrt_n", "SqrtN", "sum over the root of its size")
