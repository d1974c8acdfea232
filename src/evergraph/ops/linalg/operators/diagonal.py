"""Diagonal operators, with the identity, its multiples, and zero."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, control_dependencies, convert_to_tensor, dtypes
from evergraph.ops.linalg.operators.assembled import SpectralOperator, as_part, as_side, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, LinearOperator


def _for_each_matrix(batch_shape: TensorLike, value: int, dtype: Any) -> Tensor:
    shape = convert_to_tensor([] if batch_shape is None else batch_shape, preferred_dtype=dtypes.int32)
    if not shape.dtype.is_integer:
        raise TypeError(f"Argument batch_shape must be integer type. Found: {shape.dtype.name}")
    return ops.fill(shape, ops.constant(value, dtype or dtypes.float32))


def _with_checked_rows(x: Tensor, rows: TensorLike) -> Tensor:
    message = "Dimensions are not compatible: the argument needs as many rows as the operator has columns."
    with control_dependencies([ops.assert_equal(ops.shape(x)[-2], ops.cast(rows, "int32"), message=message)]):
        return ops.identity(x)


class _Diagonal(SpectralOperator):
    """A square operator that scales each row by one entry of `_diag_part`."""

    def __init__(self, entries: Tensor, own_axes: int, side: Any, hints: Hints, name: str) -> None:
        is_real = None if entries.dtype.is_complex else True
        hints = hints.implying(f"A {entries.dtype.name} diagonal operator", square=True, self_adjoint=is_real)
        super().__init__([(entries, own_axes)], side, side, hints, name)

    def _column(self, adjoint: bool) -> Tensor:
        return ops.expand_dims(ops.conj(self._diag_part()) if adjoint else self._diag_part(), -1)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._column(adjoint) * x

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return x / self._column(adjoint)

    def _to_dense(self) -> Tensor:
        return ops.matrix_diag(self._diag_part())

    def _compose(self, other: LinearOperator) -> LinearOperator:
        if not isinstance(other, _Diagonal):
            return super()._compose(other)
        hints = Hints(*(True if mine and theirs else None for mine, theirs in zip(self._hints, other._hints)))
        return LinearOperatorDiag(self._diag_part() * other._diag_part(), *hints)

    def _adjoint(self) -> LinearOperator:
        return LinearOperatorDiag(ops.conj(self._diag_part()), *self._hints)

    def _inverse(self) -> LinearOperator:
        return LinearOperatorDiag(1 / self._diag_part(), *self._hints)

    def _cholesky(self) -> LinearOperator:
        return LinearOperatorDiag(ops.sqrt(self._diag_part()), *self._hints)

    def _assert_positive_definite(self) -> Operation:
        message = "This diagonal operator had non-positive diagonal entries."
        return ops.assert_positive(ops.real(self._diag_part()), message=message)


class LinearOperatorDiag(_Diagonal):
    """Diagonal matrices, given by their diagonals."""

    def __init__(
        self,
        diag: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorDiag",
    ) -> None:
        self.diag = as_part(diag, "diag", 1)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        super().__init__(self.diag, 1, size_of(self.diag, -1), hints, name)

    def _diag_part(self) -> Tensor:
        return self.diag

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return x * ops.expand_dims(1.0 / (ops.conj(self.diag) if adjoint else self.diag), -1)

    def _matvec(self, x: Tensor, adjoint: bool = False) -> Tensor:
        return (ops.conj(self.diag) if adjoint else self.diag) * x


class LinearOperatorScaledIdentity(_Diagonal):
    """Multiples of the identity. `multiplier` has the batch's shape."""

    def __init__(
        self,
        num_rows: TensorLike,
        multiplier: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorScaledIdentity",
    ) -> None:
        self.multiplier = as_part(multiplier, "multiplier", 0)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        super().__init__(self.multiplier, 0, as_side(num_rows, "num_rows"), hints, name)
        self._asserts_shapes = assert_proper_shapes

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return super()._apply(_with_checked_rows(x, self._rows) if self._asserts_shapes else x, adjoint)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return super()._apply_inverse(
            _with_checked_rows(x, self._rows) if self._asserts_shapes else x, adjoint
        )

    def _diag_part(self) -> Tensor:
        return ops.expand_dims(self.multiplier, -1) * ops.ones([self._rows], self.dtype)


class LinearOperatorIdentity(LinearOperatorScaledIdentity):
    """Identity matrices."""

    def __init__(
        self,
        num_rows: TensorLike,
        batch_shape: TensorLike = None,
        dtype: Any = None,
        is_non_singular: Hint = True,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = True,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorIdentity",
    ) -> None:
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying("An identity operator", **dict.fromkeys(Hints._fields, True))
        super().__init__(
            num_rows,
            _for_each_matrix(batch_shape, 1, dtype),
            *hints,
            assert_proper_shapes=assert_proper_shapes,
            name=name,
        )

    def _inverse(self) -> LinearOperator:
        return self

    def _cholesky(self) -> LinearOperator:
        return self


class LinearOperatorZeros(SpectralOperator):
    """Matrices of zeros."""

    def __init__(
        self,
        num_rows: TensorLike,
        num_columns: TensorLike = None,
        batch_shape: TensorLike = None,
        dtype: Any = None,
        is_non_singular: Hint = False,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = False,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorZeros",
    ) -> None:
        rows = as_side(num_rows, "num_rows")
        columns = rows if num_columns is None else as_side(num_columns, "num_columns")
        if is_square and isinstance(rows, int) and isinstance(columns, int) and rows != columns:
            raise ValueError(
                f"LinearOperatorZeros initialized as is_square=True, but got {rows} by {columns}."
            )
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying("A zero operator", non_singular=False, positive_definite=False)
        super().__init__([(_for_each_matrix(batch_shape, 0, dtype), 0)], rows, columns, hints, name)
        self._asserts_shapes = assert_proper_shapes

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        if self._asserts_shapes:
            x = _with_checked_rows(x, self._rows if adjoint else self._columns)
        column = ops.concat([self.batch_shape_tensor(), [self._columns if adjoint else self._rows, 1]], 0)
        return ops.zeros(column, self.dtype) * ops.reduce_sum(ops.zeros_like(x), -2, keepdims=True)

    def _to_dense(self) -> Tensor:
        return ops.zeros(self.shape_tensor(), self.dtype)
