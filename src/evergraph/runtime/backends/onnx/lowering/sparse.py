"""The ops on sparse tensors that feature columns and sparse embeddings need."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import vector


def _strides(shape: Tensor) -> Tensor:
    return ops.cumprod(shape, exclusive=True, reverse=True)


@lowers("SparseReshape")
def _sparse_reshape(b: Builder, op: Operation) -> Sequence[Tensor]:
    indices, old, new = op.inputs[0], *(b.with_dims(each, (None,)) for each in op.inputs[1:])
    new = ops.where_v2(new < 0, ops.reduce_prod(old) // ops.maximum(-ops.reduce_prod(new), 1), new)
    places = ops.reduce_sum(indices * _strides(old), 1, keepdims=True)
    return places // ops.maximum(_strides(new), 1) % ops.maximum(new, 1), new


@lowers("SparseFillEmptyRows")
def _fill_empty_rows(b: Builder, op: Operation) -> Sequence[Tensor]:
    indices, values, shape, default = op.inputs
    is_empty = ops.equal(ops.unsorted_segment_sum(ops.ones_like(indices[:, 0]), indices[:, 0], shape[0]), 0)
    added = ops.where(is_empty)
    indices = ops.concat([indices, ops.pad(added, ops.stack([[0, 0], vector([0, ops.size(shape) - 1])]))], 0)
    values = ops.concat([values, ops.fill(ops.shape(added)[:1], default)], 0)
    # Equal rows keep their order.
    order = ops.top_k(-indices[:, 0], ops.size(values))[1]
    places = b.cast(ops.invert_permutation(order)[: ops.size(op.inputs[1])], dtypes.int64)
    return ops.gather(indices, order), ops.gather(values, order), is_empty, places
