"""Operators that hold their entries: full, lower triangular and Toeplitz matrices."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor
from evergraph.ops.linalg.operators.assembled import AssembledOperator, SpectralOperator, as_part, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, matrix_triangular_solve_with_broadcast


class LinearOperatorFullMatrix(AssembledOperator):
    """A batch of dense matrices."""

    def __init__(
        self,
        matrix: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorFullMatrix",
    ) -> None:
        self._matrix = matrix = as_part(matrix, "matrix", 2)
        if not (matrix.dtype.is_floating or matrix.dtype.is_complex):
            raise TypeError(f"Argument matrix must have a float or complex dtype. Found: {matrix.dtype.name}")
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        super().__init__([(matrix, 2)], size_of(matrix, -2), size_of(matrix, -1), hints, name)

    def _shape_tensor(self) -> Tensor:
        return ops.shape(self._matrix)

    def _to_dense(self) -> Tensor:
        return self._matrix

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return ops.matmul(self._matrix, x, adjoint_a=adjoint)


class LinearOperatorLowerTriangular(SpectralOperator):
    """The lower triangles of a batch of square matrices."""

    def __init__(
        self,
        tril: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowerTriangular",
    ) -> None:
        self._tril = tril = as_part(tril, "tril", 2)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        rows, columns = size_of(tril, -2), size_of(tril, -1)
        super().__init__(
            [(tril, 2)], rows, columns, hints.implying("A triangular operator", square=True), name
        )

    def _to_dense(self) -> Tensor:
        return ops.matrix_band_part(self._tril, -1, 0)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return ops.matmul(self._to_dense(), x, adjoint_a=adjoint)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return matrix_triangular_solve_with_broadcast(self._to_dense(), x, adjoint=adjoint)

    def _shape_tensor(self) -> Tensor:
        return ops.shape(self._tril)

    def _eigenvalues(self) -> Tensor:
        return ops.matrix_diag_part(self._tril)


class LinearOperatorToeplitz(AssembledOperator):
    """Square matrices with constant diagonals, given by their first column and row. The corner is `col`'s."""

    def __init__(
        self,
        col: TensorLike,
        row: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorToeplitz",
    ) -> None:
        # As in 1.15, this kind of operator reads a variable only once.
        self.col = as_part(convert_to_tensor(col, name="col"), "col", 1)
        self.row = as_part(convert_to_tensor(row, name="row"), "row", 1)
        self.col.shape[-1:].assert_is_compatible_with(self.row.shape[-1:])
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        side = size_of(self.col, -1)
        hints = hints.implying("A Toeplitz operator", square=True)
        super().__init__([(self.col, 1), (self.row, 1)], side, side, hints, name)

    def _to_dense(self) -> Tensor:
        positions = ops.range(self._rows)
        below = positions[:, None] - positions
        from_column, from_row = (ops.gather(edge, ops.abs(below), axis=-1) for edge in (self.col, self.row))
        return ops.where_v2(below >= 0, from_column, from_row)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return ops.matmul(self.to_dense(), x, adjoint_a=adjoint)
