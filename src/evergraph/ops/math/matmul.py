"""Products of matrices, and of vectors in three dimensions."""

from __future__ import annotations

from collections.abc import Callable

import torch

from evergraph import errors, ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    Memory,
    broadcast_dims,
    define_op,
    element_count,
    merge_size,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.math.broadcasting import BatchBroadcast

Size = int | None
Multiply = Callable[[Tensor, Tensor, bool, bool], Tensor]


def _product_sizes(a: Dims, b: Dims, flip_a: bool, flip_b: bool) -> tuple[Size, Size]:
    rows, a_inner = (None, None) if a is None else a[-2:][:: -1 if flip_a else 1]
    b_inner, columns = (None, None) if b is None else b[-2:][:: -1 if flip_b else 1]
    merge_size(a_inner, b_inner)
    return rows, columns


def _operand_gradients(
    multiply: Multiply, grad: Tensor, a: Tensor, b: Tensor, flip_a: bool, flip_b: bool
) -> tuple[Tensor, Tensor]:
    """The gradients of a product whose flagged operands were transposed, as two more such products."""
    for_a, for_b = (_operand_gradient(side, multiply, grad, a, b, flip_a, flip_b) for side in (0, 1))
    return for_a, for_b


def _operand_gradient(
    side: int, multiply: Multiply, grad: Tensor, a: Tensor, b: Tensor, flip_a: bool, flip_b: bool
) -> Tensor:
    if side == 0:
        return multiply(b, grad, flip_b, True) if flip_a else multiply(grad, b, False, not flip_b)
    return multiply(grad, a, True, flip_a) if flip_b else multiply(a, grad, not flip_a, False)


def _matmul_shape(op: Operation) -> Dims:
    a, b = (with_rank(operand.dims, 2) for operand in op.inputs)
    return _product_sizes(a, b, op.attrs["transpose_a"], op.attrs["transpose_b"])


def _plain_product(a: Tensor, b: Tensor, flip_a: bool, flip_b: bool) -> Tensor:
    return apply_op("MatMul", [a, b], transpose_a=flip_a, transpose_b=flip_b)


def _matmul_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    a, b = map(ops.conj, op.inputs)
    flips = op.attrs["transpose_a"], op.attrs["transpose_b"]
    return [
        None if side in op.skip_input_indices else _operand_gradient(side, _plain_product, grad, a, b, *flips)
        for side in (0, 1)
    ]


def _sparse_matmul_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    a, b = op.inputs
    sparse = [x for x, flag in zip(op.inputs, ("a_is_sparse", "b_is_sparse")) if op.attrs[flag]]
    sparse += [grad] if not grad.is_eager and grad.op.type == "ReluGrad" else []

    def multiply(x: Tensor, y: Tensor, flip_x: bool, flip_y: bool) -> Tensor:
        hints = {name: any(each is operand for each in sparse) for name, operand in (("a", x), ("b", y))}
        y = ops.transpose(y) if flip_y else y
        return matmul(x, y, flip_x, a_is_sparse=hints["a"], b_is_sparse=hints["b"])

    flips = op.attrs["transpose_a"], op.attrs["transpose_b"]
    # The op gives float32 for bfloat16 operands.
    return [
        ops.cast(_operand_gradient(side, multiply, grad, a, b, *flips), x.dtype)
        for side, x in enumerate([a, b])
    ]


def _size_error(a: torch.Tensor, b: torch.Tensor) -> errors.OpError:
    return errors.InvalidArgumentError.of(
        f"Matrix size-incompatible: In[0]: {list(a.shape)}, In[1]: {list(b.shape)}"
    )


@define_op(
    "MatMul",
    shape=_matmul_shape,
    gradient=_matmul_gradient,
    keeps_slices=True,
    effects=PURE,
    memory=Memory.NEW,
)
def _matmul_kernel(a: torch.Tensor, b: torch.Tensor, *, transpose_a: bool, transpose_b: bool) -> torch.Tensor:
    try:
        return torch.mm(a.t() if transpose_a else a, b.t() if transpose_b else b)
    except RuntimeError:
        for position, operand in enumerate((a, b)):
            require(
                operand.ndim == 2, "In[{}] is not a matrix. It has shape {}", position, list(operand.shape)
            )
        if a.shape[0 if transpose_a else 1] != b.shape[1 if transpose_b else 0]:
            raise _size_error(a, b) from None
        raise


define_op("SparseMatMul", shape=_matmul_shape, gradient=_sparse_matmul_gradient, effects=PURE)(_matmul_kernel)


def _batch_shape(op: Operation) -> Dims:
    x, y = (with_rank_at_least(operand.dims, 2) for operand in op.inputs)
    sizes = _product_sizes(x, y, op.attrs["adj_x"], op.attrs["adj_y"])
    combine = broadcast_dims if op.type == "BatchMatMulV2" else merge_dims
    batch = combine(x and x[:-2], y and y[:-2])
    return None if batch is None else (*batch, *sizes)


def _batch_product(x: Tensor, y: Tensor, adj_x: bool, adj_y: bool, name: str | None = None) -> Tensor:
    return apply_op("BatchMatMulV2", [x, y], name=name, adj_x=adj_x, adj_y=adj_y)


def _adjoint_product(x: Tensor, y: Tensor, adj_x: bool, adj_y: bool) -> Tensor:
    return matmul(x, y, adjoint_a=adj_x, adjoint_b=adj_y)


def _batch_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    for_x, for_y = _operand_gradients(_adjoint_product, grad, x, y, op.attrs["adj_x"], op.attrs["adj_y"])
    if op.type == "BatchMatMul" or (x.dims == y.dims and element_count(x.dims) is not None):
        return [for_x, for_y]
    broadcast = BatchBroadcast(x, y)
    return [broadcast.undo(0, for_x), broadcast.undo(1, for_y)]


@define_op(
    "BatchMatMulV2",
    shape=_batch_shape,
    gradient=_batch_gradient,
    keeps_slices=True,
    effects=PURE,
    memory=Memory.NEW,
)
def _batch_kernel(x: torch.Tensor, y: torch.Tensor, *, adj_x: bool, adj_y: bool) -> torch.Tensor:
    require(x.ndim >= 2 and y.ndim >= 2, "In[0] and In[1] ndims must be >= 2, got {} and {}", x.ndim, y.ndim)
    if x.shape[-2 if adj_x else -1] != y.shape[-1 if adj_y else -2]:
        raise _size_error(x, y)
    return torch.matmul(x.mH if adj_x else x, y.mH if adj_y else y)


@define_op("BatchMatMul", shape=_batch_shape, gradient=_batch_gradient, effects=PURE, memory=Memory.NEW)
def _same_batch_kernel(x: torch.Tensor, y: torch.Tensor, *, adj_x: bool, adj_y: bool) -> torch.Tensor:
    require(
        x.shape[:-2] == y.shape[:-2],
        "The batch sizes must be the same: {} vs {}",
        list(x.shape),
        list(y.shape),
    )
    return _batch_kernel(x, y, adj_x=adj_x, adj_y=adj_y)


def sparse_matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The float32 product of two dense matrices. That they are mostly zeros is only a hint."""
    return apply_op(
        "SparseMatMul",
        [a, b],
        name=name,
        transpose_a=transpose_a,
        transpose_b=transpose_b,
        a_is_sparse=a_is_sparse,
        b_is_sparse=b_is_sparse,
    )


def matmul(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The matrix product over the last two axes. Leading axes broadcast.

    Args:
        a: Shaped `[..., rows, depth]`.
        b: Shaped `[..., depth, columns]`, with the same dtype.
        transpose_a, transpose_b: Swap that operand's last two axes first.
        adjoint_a, adjoint_b: The same, and conjugate it.
        a_is_sparse, b_is_sparse: Hints that an operand has many zeros. They do not mean `SparseTensor`.
    """
    for letter, transpose, adjoint in (("a", transpose_a, adjoint_a), ("b", transpose_b, adjoint_b)):
        if transpose and adjoint:
            raise ValueError(f"Only one of transpose_{letter} and adjoint_{letter} can be True.")
    flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
    with name_scope(name, "MatMul", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        # The batch op only takes adjoints and the plain one only transposes; a Conj makes up the difference.
        if any(operand.rank is None or operand.rank > 2 for operand in (a, b)):
            a, b = ops.conj(a) if transpose_a else a, ops.conj(b) if transpose_b else b
            return _batch_product(a, b, flip_a, flip_b, scope)
        a, b = ops.conj(a) if adjoint_a else a, ops.conj(b) if adjoint_b else b
        both = {a.dtype.base_dtype, b.dtype.base_dtype}
        if both <= {dtypes.float32, dtypes.bfloat16} and (a_is_sparse or b_is_sparse or len(both) == 2):
            product = sparse_matmul(a, b, flip_a, flip_b, a_is_sparse, b_is_sparse, scope)
            return product if dtypes.float32 in both else ops.cast(product, dtypes.bfloat16)
        return apply_op("MatMul", [a, b], name=scope, transpose_a=flip_a, transpose_b=flip_b)


def matvec(
    a: TensorLike,
    b: TensorLike,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product of the matrices `a` and the vectors `b`."""
    with name_scope(name, "MatVec", [a, b]):
        column = matmul(
            a, ops.expand_dims(b, -1), transpose_a, False, adjoint_a, False, a_is_sparse, b_is_sparse
        )
        return ops.squeeze(column, -1)


def _cross_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(merge_dims(op.inputs[0].dims, op.inputs[1].dims), 1)
    if dims is not None:
        merge_size(dims[-1], 3)
    return op.inputs[0].dims


def _cross_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [cross(op.inputs[1], grad), cross(grad, op.inputs[0])]


@define_op("Cross", shape=_cross_shape, gradient=_cross_gradient, effects=PURE)
def _cross_kernel(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    require(a.shape == b.shape, "Both inputs must be of same shape: {} vs. {}", list(a.shape), list(b.shape))
    if a.shape[-1] != 3:
        raise errors.FailedPreconditionError.of(
            f"Cross products need 3-element vectors, got shape {list(a.shape)}"
        )
    return torch.linalg.cross(a, b)


def cross(a: TensorLike, b: TensorLike, name: str | None = None) -> Tensor:
    """The cross products of the 3-vectors along the last axis."""
    return apply_op("Cross", [a, b], name=name)
