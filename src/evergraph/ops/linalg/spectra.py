"""Eigenvalues and singular values, and what follows from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, require, to_numpy, to_torch
from evergraph.ops.linalg import small_spectra
from evergraph.ops.linalg.factorizations import lower_half, shorter_side
from evergraph.ops.linalg.matrices import (
    adjoint,
    batched,
    check_matrix,
    check_square,
    matrix_dims,
    square_dims,
)


def _over_gaps(numerators: Tensor, values: Tensor) -> Tensor:
    """Divide entry (i, j) by `values[j] - values[i]`, and give zero where the two are equal."""
    return ops.div_no_nan(numerators, ops.expand_dims(values, -2) - ops.expand_dims(values, -1))


def _sandwich(left: Tensor, middle: Tensor, right: Tensor) -> Tensor:
    return ops.matmul(left, ops.matmul(middle, right, adjoint_b=True))


def _is_small(x: torch.Tensor) -> bool:
    return x.is_cpu and x.numel() > 0 and x.shape[-1] < small_spectra.SMALL


def _on_stack(
    decompose: Callable[[np.ndarray], tuple[np.ndarray, ...]], x: torch.Tensor
) -> list[torch.Tensor]:
    parts = decompose(to_numpy(x).reshape(-1, *x.shape[-2:]))
    return [to_torch(part).to(x.dtype).reshape(x.shape[:-2] + part.shape[1:]) for part in parts]


def _eigen_shapes(op: Operation) -> list[Dims]:
    batch, side = square_dims(op.inputs[0])
    return [batched(batch, side), batched(batch, side, side) if op.attrs["compute_v"] else (0,)]


def _eigen_gradient(op: Operation, for_values: Tensor, for_vectors: Tensor) -> list[Tensor | None]:
    middle = ops.matrix_diag(for_values)
    if op.attrs["compute_v"]:
        values, vectors = op.outputs
        middle += _over_gaps(ops.matmul(vectors, for_vectors, adjoint_a=True), values)
    else:
        _, vectors = self_adjoint_eig(op.inputs[0])
    full = _sandwich(vectors, middle, vectors)
    # Only the lower triangle was read.
    return [lower_half(full + adjoint(full))]


@define_op("SelfAdjointEigV2", shape=_eigen_shapes, gradient=_eigen_gradient, effects=PURE)
def _eigen_kernel(x: torch.Tensor, *, compute_v: bool) -> tuple[torch.Tensor, torch.Tensor]:
    check_square(x)
    require(
        bool(x.tril().isfinite().all()),
        "Self-adjoint eigen decomposition was not successful: NaN or infinity.",
    )
    if not compute_v:
        return torch.linalg.eigvalsh(x).to(x.dtype), x.new_empty(0)
    values, vectors = _on_stack(small_spectra.eigh, x) if _is_small(x) else torch.linalg.eigh(x)
    return values.to(x.dtype), vectors


def self_adjoint_eig(tensor: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Ascending eigenvalues, and the eigenvectors as columns. Only the lower triangle is read."""
    values, vectors = apply_op("SelfAdjointEigV2", [tensor], name=name, compute_v=True)
    return values, vectors


def self_adjoint_eigvals(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Ascending eigenvalues. Only the lower triangle is read."""
    return apply_op("SelfAdjointEigV2", [tensor], name=name, compute_v=False)[0]


def _svd_shapes(op: Operation) -> list[Dims]:
    batch, rows, columns = matrix_dims(op.inputs[0])
    count = shorter_side(rows, columns)
    bases = [batched(batch, side, side if op.attrs["full_matrices"] else count) for side in (rows, columns)]
    return [batched(batch, count), *(bases if op.attrs["compute_uv"] else [(0,), (0,)])]


def _thin_basis(basis: Tensor, grad: Tensor, count: int | None) -> tuple[Tensor, Tensor]:
    """The singular vectors of a full basis, and their gradient with that of the spare column folded in."""
    width = matrix_dims(basis)[2]
    if count is None or width is None or width > count + 1:
        raise NotImplementedError(
            "svd gradient is not implemented for full_matrices=True unless the sides differ by at most 1"
        )
    if width == count:
        return basis, grad
    thin = basis[..., :count]
    return thin, grad[..., :count] - ops.matmul(
        basis[..., count:], ops.matmul(grad[..., count:], thin, adjoint_a=True)
    )


def _basis_terms(basis: Tensor, grad: Tensor, values: Tensor) -> Tensor:
    """What one basis adds to the gradient, before the product with the other basis."""
    row = ops.expand_dims(values, -2)
    overlap = ops.matmul(basis, grad, adjoint_a=True)
    within = ops.matmul(basis, _over_gaps(overlap - adjoint(overlap), ops.square(values)) * row)
    _, rows, columns = matrix_dims(basis)
    if rows is not None and rows == columns:
        return within
    return within + ops.div_no_nan(grad - ops.matmul(basis, overlap), row)


def _svd_gradient(op: Operation, for_s: Tensor, for_u: Tensor, for_v: Tensor) -> list[Tensor | None]:
    if not op.attrs["compute_uv"]:
        _, u, v = svd(op.inputs[0])
        return [_sandwich(u, ops.matrix_diag(for_s), v)]
    s, u, v = op.outputs
    if s.dtype.is_complex:
        raise NotImplementedError("SVD gradient is not implemented for complex types and compute_uv=True.")
    if op.attrs["full_matrices"]:
        count = shorter_side(*matrix_dims(op.inputs[0])[1:])
        (u, for_u), (v, for_v) = _thin_basis(u, for_u, count), _thin_basis(v, for_v, count)
    left = u * ops.expand_dims(for_s, -2) + _basis_terms(u, for_u, s)
    return [ops.matmul(left, v, adjoint_b=True) + ops.matmul(u, _basis_terms(v, for_v, s), adjoint_b=True)]


@define_op("Svd", shape=_svd_shapes, gradient=_svd_gradient, effects=PURE)
def _svd_kernel(
    x: torch.Tensor, *, compute_uv: bool, full_matrices: bool
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    check_matrix(x)
    # torch refuses a matrix that is not finite, and TensorFlow gives it singular values of NaN.
    broken = ~x.isfinite().all((-2, -1), keepdim=True)
    x = x.masked_fill(broken, 0)
    if compute_uv and _is_small(x) and not x.is_complex():
        s, u, v = _on_stack(lambda stack: small_spectra.svd(stack, full_matrices), x)
    elif compute_uv:
        u, s, vh = torch.linalg.svd(x, full_matrices)
        v = vh.mH.resolve_conj()
    else:
        s, u, v = torch.linalg.svdvals(x), x.new_empty(0), x.new_empty(0)
    return s.masked_fill(broken[..., 0], math.nan).to(x.dtype), u, v


def svd(
    tensor: TensorLike, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """Descending singular values `s`; with `compute_uv` also `u` and `v` of `u @ diag(s) @ adjoint(v)`."""
    s, u, v = apply_op("Svd", [tensor], name=name, compute_uv=compute_uv, full_matrices=full_matrices)
    return (ops.real(s), u, v) if compute_uv else ops.real(s)


def _checked_matrix(a: TensorLike, validate_args: bool) -> Tensor:
    a = convert_to_tensor(a, name="a", preferred_dtype=dtypes.float32)
    if not a.dtype.is_floating:
        raise TypeError(f"Input `a` must have `float`-like `dtype` (saw {a.dtype.name}).")
    if a.rank is not None and a.rank < 2:
        raise ValueError(f"Input `a` must have at least 2 dimensions (saw: {a.rank}).")
    if a.rank is None and validate_args:
        with control_dependencies(
            [ops.assert_rank_at_least(a, 2, message="Input `a` must have at least 2 dimensions.")]
        ):
            return ops.identity(a)
    return a


def _rounding_noise(a: Tensor) -> Tensor | float:
    """The fraction of the largest singular value that rounding alone could make up."""
    epsilon = float(np.finfo(a.dtype.as_numpy_dtype).eps)
    _, rows, columns = matrix_dims(a)
    if rows is None or columns is None:
        return epsilon * ops.cast(ops.reduce_max(ops.shape(a)[-2:]), a.dtype)
    return epsilon * max(rows, columns)


def matrix_rank(
    a: TensorLike, tol: TensorLike = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """How many singular values exceed `tol`."""
    with name_scope(name or "matrix_rank"):
        a = _checked_matrix(a, validate_args)
        values = svd(a, compute_uv=False)
        if tol is None:
            tol = _rounding_noise(a) * ops.reduce_max(values, -1, keepdims=True)
        return ops.reduce_sum(ops.cast(values > tol, dtypes.int32), -1)


def pinv(
    a: TensorLike, rcond: TensorLike = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as zero."""
    with name_scope(name or "pinv"):
        a = _checked_matrix(a, validate_args)
        rcond = convert_to_tensor(10 * _rounding_noise(a) if rcond is None else rcond, a.dtype, name="rcond")
        s, u, v = svd(a)
        cutoff = ops.expand_dims(rcond * ops.reduce_max(s, -1), -1)
        divisors = ops.where_v2(s > cutoff, s, np.array(np.inf, a.dtype.as_numpy_dtype))
        return ops.matmul(v / ops.expand_dims(divisors, -2), u, adjoint_b=True)
