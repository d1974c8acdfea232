"""Elementwise arithmetic of a sparse tensor with a sparse or a dense one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    SparseTensorValue,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
)
from evergraph.ops.array.scattering import add_at
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.core.transfers import beside
from evergraph.ops.sparse.entries import Entries, align, as_sparse, entry_shapes, parts, spread, values_at


def _check_same_shape(first: np.ndarray, second: np.ndarray) -> None:
    require(np.array_equal(first, second), "Operands' shapes do not match: got {} and {}", first, second)


def _add_gradient(op: Operation, *grads: Any) -> list[Tensor | None]:
    first, second = apply_op("SparseAddGrad", [grads[1], op.inputs[0], op.inputs[3], op.outputs[0]])
    return [None, first, None, None, second, None, None]


@define_op(
    "SparseAdd",
    shape=lambda op: entry_shapes(None, vector_length(op.inputs[2])),
    gradient=_add_gradient,
    effects=PURE,
)
def _add_kernel(
    a_indices: np.ndarray,
    a_values: np.ndarray,
    a_shape: np.ndarray,
    b_indices: np.ndarray,
    b_values: np.ndarray,
    b_shape: np.ndarray,
    threshold: float,
) -> Entries:
    _check_same_shape(a_shape, b_shape)
    union, a_places, b_places = align(a_indices, b_indices)
    sums = spread(a_values, a_places, len(union)) + spread(b_values, b_places, len(union))
    # Only a sum of two entries is dropped for being small.
    alone = np.bincount(np.concatenate([a_places, b_places])) == 1
    kept = alone | (np.abs(sums) >= threshold)
    return union[kept], sums[kept], a_shape


def _add_grad_shape(op: Operation) -> list[Dims]:
    return [with_rank(indices.dims, 2)[:1] for indices in op.inputs[1:3]]


@define_op("SparseAddGrad", shape=_add_grad_shape, gradient=None, effects=PURE)
def _add_grad_kernel(
    grad: np.ndarray, a_indices: np.ndarray, b_indices: np.ndarray, indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return values_at(a_indices, indices, grad), values_at(b_indices, indices, grad)


def _dense_add_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, ops.gather_nd(grad, op.inputs[0]), None, grad]


@define_op("SparseTensorDenseAdd", shape=shape_of_input(3), gradient=_dense_add_gradient, effects=PURE)
def _dense_add_kernel(
    indices: torch.Tensor, values: torch.Tensor, shape: np.ndarray, dense: torch.Tensor
) -> torch.Tensor:
    _check_same_shape(shape, np.array(dense.shape))
    return add_at(dense.clone(memory_format=torch.contiguous_format), indices, values)


def add(a: Any, b: Any, threshold: TensorLike = None, thresh: TensorLike = None) -> Any:
    """The sum, which is dense if either operand is. Sparse sums smaller than `threshold` are dropped."""
    threshold = renamed("threshold", threshold, "thresh", thresh)
    a_sparse, b_sparse = (isinstance(x, (SparseTensor, SparseTensorValue)) for x in (a, b))
    if not (a_sparse or b_sparse):
        raise TypeError("At least one input should be SparseTensor; do you mean to use tf.add()?")
    if a_sparse != b_sparse:
        return apply_op("SparseTensorDenseAdd", [*parts(a), b] if a_sparse else [*parts(b), a])
    a, b = as_sparse(a), as_sparse(b)
    threshold = convert_to_tensor(
        0 if threshold is None else threshold, a.dtype.base_dtype.real_dtype, "threshold"
    )
    indices, values, shape = apply_op("SparseAdd", [*parts(a), *parts(b), threshold])
    a.shape.assert_is_compatible_with(b.shape)
    known = a.shape.is_fully_defined() and b.shape.is_fully_defined()
    return SparseTensor(indices, values, a.shape.as_list() if known else shape)


def _define_extremum(op_type: str, loses: np.ufunc) -> None:
    @define_op(op_type, shape=lambda op: entry_shapes(None, None)[:2], gradient=UNDEFINED, effects=PURE)
    def kernel(
        a_indices: np.ndarray,
        a_values: np.ndarray,
        a_shape: np.ndarray,
        b_indices: np.ndarray,
        b_values: np.ndarray,
        b_shape: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        _check_same_shape(a_shape, b_shape)
        union, a_places, b_places = align(a_indices, b_indices)
        a, b = spread(a_values, a_places, len(union)), spread(b_values, b_places, len(union))
        return union, np.where(loses(a, b), b, a)


_define_extremum("SparseSparseMaximum", np.less)
_define_extremum("SparseSparseMinimum", np.greater)


def _extremum(op_type: str, a: SparseTensor, b: SparseTensor, name: str | None) -> SparseTensor:
    operands = parts(a) + parts(b)
    indices, values = apply_op(op_type, operands, name=name)
    return SparseTensor(indices, values, operands[2])


def add_to_dense(indices: Tensor, values: Tensor, shape: Tensor, dense: Tensor) -> Tensor:
    """`add`, for a sparse tensor's parts, with no ops around it."""
    return apply_op("SparseTensorDenseAdd", [indices, values, shape, dense])


def maximum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The larger value wherever either has an entry; a missing one counts as zero."""
    return _extremum("SparseSparseMaximum", sp_a, sp_b, name)


def minimum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """The smaller value wherever either has an entry; a missing one counts as zero."""
    return _extremum("SparseSparseMinimum", sp_a, sp_b, name)


def _scaling_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices, values, shape, dense = op.inputs
    own_shape = ops.cast(ops.shape(dense), dtypes.int64)
    added = ops.expand_dims(ops.size(shape) - ops.size(own_shape), 0)
    # The quotient is 0 along the axes that were broadcast.
    aligned = indices // (shape // ops.concat([ops.ones(added, dtypes.int64), own_shape], 0))
    places = ops.slice(aligned, ops.concat([[0], added], 0), [-1, -1])
    factors = ops.gather_nd(dense, places)
    if op.type == "SparseDenseCwiseMul":
        for_values, for_factors = grad * factors, grad * values
    else:
        for_values, for_factors = grad / factors, grad * (-values / ops.square(factors))
    for_dense = apply_op("SparseTensorDenseAdd", [places, for_factors, own_shape, ops.zeros_like(dense)])
    return [None, for_values, None, for_dense]


def _define_with_dense(op_type: str, combine: Callable[..., torch.Tensor], gradient: Any) -> None:
    @define_op(
        op_type,
        shape=lambda op: with_rank(op.inputs[0].dims, 2)[:1],
        gradient=gradient,
        effects=PURE,
        host_inputs=(0,),
    )
    def kernel(indices: torch.Tensor, values: torch.Tensor, shape: Ints, dense: torch.Tensor) -> torch.Tensor:
        require(
            dense.ndim <= len(shape)
            and all(n in (1, size) for n, size in zip(dense.shape[::-1], shape[::-1])),
            "The op broadcasts dense to sparse only; got incompatible shapes: {} vs. {}",
            shape,
            list(dense.shape),
        )
        if dense.ndim == 0:
            return combine(values, dense)
        require(not (indices < 0).any(), "Provided indices are out-of-bounds: some are negative")
        require(values.is_cpu or (indices < torch.tensor(shape)).all(), "Provided indices are out-of-bounds")
        return combine(values, dense.expand(shape)[beside(indices, dense).unbind(1)])


def _divide(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return torch.div(x, y, rounding_mode=None if x.is_floating_point() or x.is_complex() else "trunc")


_define_with_dense("SparseDenseCwiseMul", torch.mul, _scaling_gradient)
_define_with_dense("SparseDenseCwiseDiv", _divide, _scaling_gradient)
_define_with_dense("SparseDenseCwiseAdd", torch.add, UNDEFINED)


def scaled(sparse: SparseTensor, dense: Tensor, name: str | None) -> SparseTensor:
    """`dense * sparse`."""
    values = apply_op("SparseDenseCwiseMul", [sparse.indices, sparse.values, sparse.dense_shape, dense], name)
    return SparseTensor(sparse.indices, values, sparse.dense_shape)


def with_dense(scope_name: str, sparse: SparseTensor, dense: TensorLike) -> SparseTensor:
    """The operator "mul", "div" or "truediv" of a sparse tensor."""
    op_type = "SparseDenseCwiseMul" if scope_name == "mul" else "SparseDenseCwiseDiv"
    with name_scope(None, scope_name, [sparse.values, dense]) as scope:
        values, dense = sparse.values, convert_to_tensor(dense, sparse.dtype.base_dtype, name="y")
        if scope_name == "truediv" and values.dtype.is_integer:
            wide = dtypes.float64 if values.dtype.size >= 4 else dtypes.float32
            values, dense = ops.cast(values, wide), ops.cast(dense, wide)
        values = apply_op(op_type, [sparse.indices, values, sparse.dense_shape, dense], name=scope)
        return SparseTensor(sparse.indices, values, sparse.dense_shape)


def sparse_dense_cwise_add(sp_t: SparseTensor, dense_t: TensorLike) -> SparseTensor:
    """Add `dense_t` to the stored values only."""
    values = apply_op("SparseDenseCwiseAdd", [sp_t.indices, sp_t.values, sp_t.dense_shape, dense_t])
    return SparseTensor(sp_t.indices, values, sp_t.dense_shape)
