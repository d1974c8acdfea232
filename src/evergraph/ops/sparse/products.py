"""The product of a sparse matrix and a dense one."""

from __future__ import annotations

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_dims,
    merge_size,
    require,
    with_rank,
)
from evergraph.ops.core.transfers import beside
from evergraph.ops.sparse.entries import parts


def _shape(op: Operation) -> Dims:
    a, b = with_rank(known_dims(op.inputs[2]), 2), with_rank(op.inputs[3].dims, 2)
    rows, inner = a[::-1] if op.attrs["adjoint_a"] else a
    other_inner, columns = b[::-1] if op.attrs["adjoint_b"] else b
    merge_size(inner, other_inner)
    return (rows, columns)


def _gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices, values, shape, b = op.inputs
    adjoint_a, adjoint_b = op.attrs["adjoint_a"], op.attrs["adjoint_b"]
    if values.dtype.is_complex:
        raise NotImplementedError("SparseTensorDenseMatMul op does not support complex gradients.")
    for_b = apply_op(op.type, [indices, values, shape, grad], adjoint_a=not adjoint_a)
    for_b = ops.transpose(for_b) if adjoint_b else for_b
    rows, columns = indices[:, 0], indices[:, 1]
    picked = ops.gather(grad, columns if adjoint_a else rows)
    factors = ops.gather(ops.transpose(b) if adjoint_b else b, rows if adjoint_a else columns)
    return [None, ops.reduce_sum(picked * factors, 1), None, for_b]


def _check_bounds(places: torch.Tensor, limit: int, label: str) -> None:
    for index in places.aminmax():
        require(
            0 <= int(index) < limit,
            "{} ({}) from the indices is out of bounds [0, {})",
            label,
            int(index),
            limit,
        )


@define_op("SparseTensorDenseMatMul", shape=_shape, gradient=_gradient, effects=PURE, host_inputs=(0,))
def _kernel(
    indices: torch.Tensor,
    values: torch.Tensor,
    shape: Ints,
    b: torch.Tensor,
    *,
    adjoint_a: bool,
    adjoint_b: bool,
) -> torch.Tensor:
    require(
        len(shape) == b.ndim == 2,
        "Both operands must be matrices, not shapes {} and {}",
        shape,
        list(b.shape),
    )
    require(indices.shape == (len(values), 2), "Expected two indices for each of {} values", len(values))
    places = indices.t().long()
    if adjoint_a:
        places, values, shape = places.flip(0), values.conj_physical(), shape[::-1]
    if adjoint_b:
        b = b.t().conj_physical()
    require(
        shape[1] == len(b),
        "Cannot multiply A and B because inner dimension does not match: {} vs. {}",
        shape[1],
        len(b),
    )
    if values.numel() == 0 or b.shape[1] == 0:
        return b.new_zeros(shape[0], b.shape[1])
    places = places.contiguous()
    rows, inner = places
    _check_bounds(rows, shape[0], "m")
    _check_bounds(inner, shape[1], "k")
    if not b.is_cpu:
        # A sparse tensor would be sorted first, which waits for the device.
        rows, inner = beside(places, b)
        return b.new_zeros(shape[0], b.shape[1]).index_add_(
            0, rows, b.index_select(0, inner) * values[:, None]
        )
    if b.is_floating_point() and (rows[1:] >= rows[:-1]).all():
        # With sorted rows this is about three times as fast as the general product.
        starts = torch.searchsorted(rows, torch.arange(shape[0]))
        return torch.nn.functional.embedding_bag(
            inner, b.contiguous(), starts, mode="sum", per_sample_weights=values
        )
    return torch.sparse_coo_tensor(places, values, shape, check_invariants=False) @ b


def sparse_dense_matmul(
    sp_a: SparseTensor,
    b: TensorLike,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """A sparse matrix times a dense one. Entries may be in any order, and repeats add up."""
    operands = parts(sp_a)
    with name_scope(name, "SparseTensorDenseMatMul", [*operands, b]):
        b = convert_to_tensor(b, name="b")
        return apply_op("SparseTensorDenseMatMul", [*operands, b], adjoint_a=adjoint_a, adjoint_b=adjoint_b)
