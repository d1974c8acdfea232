"""The interface of a batch of matrices that is known by how it acts, not by its entries."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dimension,
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.graph.module import Module
from evergraph.ops.linalg.factorizations import cholesky, logdet
from evergraph.ops.linalg.matrices import adjoint as adjoint_of
from evergraph.ops.linalg.solvers import (
    cholesky_solve,
    matrix_determinant,
    matrix_solve,
    matrix_triangular_solve,
    slogdet,
)
from evergraph.ops.linalg.spectra import svd

Hint = bool | None


class Hints(NamedTuple):
    """What the caller promises about an operator. None is no promise. No values are checked."""

    non_singular: Hint = None
    self_adjoint: Hint = None
    positive_definite: Hint = None
    square: Hint = None

    def implying(self, reason: str, **implied: Hint) -> Hints:
        """These hints with more that follow from `reason`. A contradiction raises ValueError."""
        known = {field: value for field, value in implied.items() if value is not None}
        for field, value in known.items():
            if getattr(self, field) not in (None, value):
                raise ValueError(f"{reason} always has is_{field}={value}.")
        return self._replace(**known)


def broadcast_batches(*matrices: Tensor) -> list[Tensor]:
    """The matrices, with their leading axes broadcast against each other."""
    first = matrices[0].shape[:-2]
    if first.is_fully_defined() and all(matrix.shape[:-2] == first for matrix in matrices):
        return list(matrices)
    batch = ops.shape(matrices[0])[:-2]
    for matrix in matrices[1:]:
        batch = ops.broadcast_dynamic_shape(batch, ops.shape(matrix)[:-2])
    return [ops.broadcast_to(matrix, ops.concat([batch, ops.shape(matrix)[-2:]], 0)) for matrix in matrices]


def matrix_triangular_solve_with_broadcast(
    matrix: TensorLike, rhs: TensorLike, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    with name_scope(name, "MatrixTriangularSolve", [matrix, rhs]):
        matrix = convert_to_tensor(matrix, name="matrix")
        matrix, rhs = broadcast_batches(matrix, convert_to_tensor(rhs, matrix.dtype.base_dtype, "rhs"))
        return matrix_triangular_solve(matrix, rhs, lower, adjoint)


def maybe_adjoint(x: Tensor, wanted: bool) -> Tensor:
    return adjoint_of(x) if wanted else x


class LinearOperator(Module):
    """A batch of matrices.

    A subclass defines `_shape`, `_shape_tensor` and `_matmul`. The other private methods work on
    the dense matrices, and are there to be replaced by something cheaper.
    """

    def __init__(
        self,
        dtype: Any,
        graph_parents: Sequence[Any] | None = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        if hints.positive_definite:
            hints = hints.implying("A positive definite matrix", non_singular=True)
        if hints.non_singular or hints.self_adjoint:
            hints = hints.implying("A non-singular or self-adjoint matrix", square=True)
        self._hints = hints
        self._dtype = dtypes.as_dtype(dtype).base_dtype
        self._graph_parents = list(graph_parents or [])
        self._name = self._scope_name = name or type(self).__name__

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def graph_parents(self) -> list[Any]:
        return self._graph_parents

    @property
    def is_non_singular(self) -> Hint:
        return self._hints.non_singular

    @property
    def is_self_adjoint(self) -> Hint:
        return self._hints.self_adjoint

    @property
    def is_positive_definite(self) -> Hint:
        return self._hints.positive_definite

    @property
    def is_square(self) -> Hint:
        rows, columns = self.range_dimension.value, self.domain_dimension.value
        if self._hints.square is None and None not in (rows, columns):
            return rows == columns
        return self._hints.square

    @property
    def shape(self) -> TensorShape:
        return self._shape()

    @property
    def batch_shape(self) -> TensorShape:
        return self.shape[:-2]

    @property
    def tensor_rank(self) -> int | None:
        return self.shape.ndims

    @property
    def range_dimension(self) -> Dimension:
        return Dimension(self.shape[-2])

    @property
    def domain_dimension(self) -> Dimension:
        return Dimension(self.shape[-1])

    @property
    def H(self) -> LinearOperator:
        return self.adjoint()

    def _scope(self, name: str) -> contextlib.AbstractContextManager[str]:
        return name_scope(f"{self.name}/{name}")

    def _require_square(self, what: str) -> None:
        if self.is_square is False:
            raise NotImplementedError(
                f"{what} not implemented for an operator that is expected to not be square."
            )

    def _operand(self, x: TensorLike, name: str) -> Tensor:
        x = convert_to_tensor(x, name=name)
        if x.dtype.base_dtype != self.dtype:
            raise TypeError(
                f"Expected argument to have dtype {self.dtype.name}. Found: {x.dtype.name} in {x}"
            )
        return x

    def _matrix_operand(self, x: TensorLike, name: str, side: Dimension, adjoint_arg: bool) -> Tensor:
        x = self._operand(x, name)
        side.assert_is_compatible_with(x.shape[-1 if adjoint_arg else -2])
        return x

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        """The shape at run time."""
        with self._scope(name):
            known = self.shape.is_fully_defined()
            return ops.constant(self.shape.as_list(), dtypes.int32) if known else self._shape_tensor()

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """The sizes of the leading axes at run time."""
        with self._scope(name):
            if self.batch_shape.is_fully_defined():
                return ops.constant(self.batch_shape.as_list(), dtypes.int32, name="batch_shape")
            return self.shape_tensor()[:-2]

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Tensor:
        """The rank at run time."""
        with self._scope(name):
            return (
                ops.size(self.shape_tensor()) if self.tensor_rank is None else ops.constant(self.tensor_rank)
            )

    def _side_tensor(self, side: Dimension, axis: int, name: str) -> Tensor:
        with self._scope(name):
            return self.shape_tensor()[axis] if side.value is None else ops.constant(side.value)

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Tensor:
        """The number of rows at run time."""
        return self._side_tensor(self.range_dimension, -2, name)

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Tensor:
        """The number of columns at run time."""
        return self._side_tensor(self.domain_dimension, -1, name)

    def matmul(self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul") -> Any:
        """The product with matrices, or with another operator, which gives an operator."""
        with self._scope(name):
            if isinstance(x, LinearOperator):
                return (self.H if adjoint else self)._compose(x.H if adjoint_arg else x)
            side = self.range_dimension if adjoint else self.domain_dimension
            x = self._matrix_operand(x, "x", side, adjoint_arg)
            return self._matmul(x, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def matvec(self, x: TensorLike, adjoint: bool = False, name: str = "matvec") -> Tensor:
        """The product with vectors."""
        with self._scope(name):
            x = self._operand(x, "x")
            (self.range_dimension if adjoint else self.domain_dimension).assert_is_compatible_with(
                x.shape[-1]
            )
            return self._matvec(x, adjoint=adjoint)

    def solve(self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve") -> Any:
        """The inverse's product with matrices, or with another operator."""
        self._require_square("Exact solve")
        if self.is_non_singular is False:
            raise NotImplementedError(
                "Exact solve not implemented for an operator that is expected to be singular."
            )
        if isinstance(rhs, LinearOperator):
            return self.inverse().matmul(rhs, adjoint, adjoint_arg, name)
        with self._scope(name):
            rhs = self._matrix_operand(rhs, "rhs", self.range_dimension, adjoint_arg)
            return self._solve(rhs, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def solvevec(self, rhs: TensorLike, adjoint: bool = False, name: str = "solve") -> Tensor:
        """The inverse's product with vectors."""
        with self._scope(name):
            return self._solvevec(self._operand(rhs, "rhs"), adjoint=adjoint)

    def determinant(self, name: str = "det") -> Tensor:
        """The determinant of each matrix."""
        self._require_square("Determinant")
        with self._scope(name):
            return self._determinant()

    def log_abs_determinant(self, name: str = "log_abs_det") -> Tensor:
        """The logarithm of each determinant's magnitude."""
        self._require_square("Determinant")
        with self._scope(name):
            return self._log_abs_determinant()

    def to_dense(self, name: str = "to_dense") -> Tensor:
        """The matrices themselves."""
        with self._scope(name):
            matrices = convert_to_tensor(self._to_dense())
            matrices.set_shape(self.shape)
            return matrices

    def diag_part(self, name: str = "diag_part") -> Tensor:
        """The diagonal of each matrix."""
        with self._scope(name):
            return self._diag_part()

    def trace(self, name: str = "trace") -> Tensor:
        """The sum of each diagonal."""
        with self._scope(name):
            return self._trace()

    def add_to_tensor(self, x: TensorLike, name: str = "add_to_tensor") -> Tensor:
        """The sum with dense matrices."""
        with self._scope(name):
            return self._add_to_tensor(self._operand(x, "x"))

    def adjoint(self, name: str = "adjoint") -> LinearOperator:
        """The conjugate transpose, as an operator."""
        with self._scope(name):
            return self if self.is_self_adjoint else self._adjoint()

    def inverse(self, name: str = "inverse") -> LinearOperator:
        """The inverse, as an operator."""
        if False in (self.is_square, self.is_non_singular):
            raise ValueError("Cannot take the Inverse: this operator is singular, or is not square.")
        with self._scope(name):
            return self._inverse()

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        """The lower triangular factor, as an operator."""
        if not (self.is_self_adjoint and self.is_positive_definite):
            raise ValueError(
                "Cannot take the Cholesky decomposition: Not a positive definite self adjoint matrix."
            )
        with self._scope(name):
            return self._cholesky()

    def assert_non_singular(self, name: str = "assert_non_singular") -> Operation:
        """An op that fails if a matrix is singular as far as its precision can tell."""
        with self._scope(name):
            return self._assert_non_singular()

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Operation:
        """An op that fails unless `adjoint(x) @ A @ x` has a positive real part for every x but zero."""
        with self._scope(name):
            return self._assert_positive_definite()

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Operation:
        """An op that fails unless each matrix equals its adjoint exactly."""
        with self._scope(name):
            return self._assert_self_adjoint()

    def _shape(self) -> TensorShape:
        raise NotImplementedError(f"{type(self).__name__} must define _shape.")

    def _shape_tensor(self) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define _shape_tensor.")

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define _matmul.")

    def _matvec(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return ops.squeeze(self.matmul(ops.expand_dims(x, -1), adjoint), -1)

    def _solvevec(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return ops.squeeze(self.solve(ops.expand_dims(rhs, -1), adjoint), -1)

    def _to_dense(self) -> Tensor:
        return self.matmul(
            ops.eye(self.domain_dimension_tensor(), None, self.batch_shape_tensor(), self.dtype)
        )

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        matrix, rhs = broadcast_batches(self.to_dense(), maybe_adjoint(rhs, adjoint_arg))
        if self.is_self_adjoint and self.is_positive_definite:
            return cholesky_solve(cholesky(matrix), rhs)
        return matrix_solve(matrix, rhs, adjoint)

    def _determinant(self) -> Tensor:
        if self.is_self_adjoint and self.is_positive_definite:
            return ops.exp(self._log_abs_determinant())
        return matrix_determinant(self.to_dense())

    def _log_abs_determinant(self) -> Tensor:
        if self.is_self_adjoint and self.is_positive_definite:
            return ops.cast(logdet(self.to_dense()), self.dtype)
        return slogdet(self.to_dense())[1]

    def _diag_part(self) -> Tensor:
        return ops.matrix_diag_part(self.to_dense())

    def _trace(self) -> Tensor:
        return ops.reduce_sum(self.diag_part(), -1)

    def _add_to_tensor(self, x: Tensor) -> Tensor:
        return self.to_dense() + x

    def _compose(self, other: LinearOperator) -> LinearOperator:
        return ops.linalg.LinearOperatorComposition([self, other])

    def _adjoint(self) -> LinearOperator:
        return ops.linalg.LinearOperatorAdjoint(self)

    def _inverse(self) -> LinearOperator:
        return ops.linalg.LinearOperatorInversion(self)

    def _cholesky(self) -> LinearOperator:
        return ops.linalg.LinearOperatorLowerTriangular(cholesky(self.to_dense()), True, False)

    def _assert_non_singular(self) -> Operation:
        values = svd(self.to_dense(), compute_uv=False)
        noise = np.finfo(values.dtype.as_numpy_dtype).eps * ops.cast(
            ops.maximum(ops.shape(values)[-1], 100), values.dtype
        )
        return ops.assert_less(
            noise * values[..., 0], values[..., -1], message="Singular matrix up to precision epsilon."
        )

    def _assert_positive_definite(self) -> Operation:
        matrices = self.to_dense()
        # The factorization itself fails for any other matrix.
        with control_dependencies([cholesky(matrices + adjoint_of(matrices))]):
            return ops.no_op()

    def _assert_self_adjoint(self) -> Operation:
        matrices = self.to_dense()
        return ops.assert_equal(
            matrices, adjoint_of(matrices), message="Matrix was not equal to its adjoint."
        )
