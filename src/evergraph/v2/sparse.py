"""Sparse tensors and sparse segments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike
from evergraph.ops.sparse.reductions import reduced
from evergraph.v2.naming import named_after


def add(a: Any, b: Any, threshold: TensorLike = 0) -> Any:
    return ops.sparse.add(a, b, threshold)


def concat(
    axis: int, sp_inputs: Sequence[SparseTensor], expand_nonconcat_dims: bool = False, name: str | None = None
) -> SparseTensor:
    return ops.sparse.concat(axis, sp_inputs, name, expand_nonconcat_dims)


def split(
    sp_input: Any = None, num_split: int | None = None, axis: TensorLike = None, name: str | None = None
) -> list[SparseTensor]:
    return ops.sparse.split(sp_input=sp_input, num_split=num_split, axis=axis, name=name)


def _reduction(original: Callable[..., Any], op_type: str) -> Callable[..., Any]:
    @named_after(original)
    def reduce(
        sp_input: SparseTensor,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        output_is_sparse: bool = False,
        name: str | None = None,
    ) -> Any:
        return reduced(op_type + "Sparse" if output_is_sparse else op_type, sp_input, axis, keepdims, name)

    return reduce


reduce_max = _reduction(ops.sparse.reduce_max, "SparseReduceMax")
reduce_sum = _reduction(ops.sparse.reduce_sum, "SparseReduceSum")


def _over_segments(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @named_after(original)
    def combine(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        num_segments: TensorLike = None,
        name: str | None = None,
    ) -> Tensor:
        return original(data, indices, segment_ids, name, num_segments)

    return combine


segment_mean = _over_segments(ops.sparse_segment_mean)
segment_sqrt_n = _over_segments(ops.sparse_segment_sqrt_n)
segment_sum = _over_segments(ops.sparse_segment_sum)
