"""Bijectors to and from triangular matrices."""

from __future__ import annotations

import math

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import vector_size
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.chain import Chain
from evergraph.contrib.distributions.bijectors.elementwise import AffineScalar, Softplus
from evergraph.contrib.distributions.triangular import fill_triangular, fill_triangular_inverse, triangle_side
from evergraph.graph import Tensor, TensorLike, TensorShape


class CholeskyOuterProduct(Bijector):
    """`y = x @ x.T`, of the lower triangle of `x`."""

    def __init__(self, validate_args: bool = False, name: str = "cholesky_outer_product") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        lower = ops.matrix_band_part(x, -1, 0)
        return ops.matmul(lower, lower, adjoint_b=True)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.linalg.cholesky(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        diagonal = self._valid(
            ops.matrix_diag_part(x), lambda each: each > 0, "Input must be positive definite:"
        )
        # The i-th diagonal element counts once for each row from the i-th on.
        return ops.reduce_sum(ops.cumsum(ops.log(diagonal), -1) + math.log(2), -1)


class MatrixInverseTriL(Bijector):
    """The inverse of a lower triangular matrix."""

    def __init__(self, validate_args: bool = False, name: str = "matrix_inverse_tril") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _diagonal(self, x: Tensor) -> Tensor:
        x = self._valid(
            x,
            lambda each: ops.equal(each, ops.matrix_band_part(each, -1, 0)),
            "Input must be lower triangular:",
        )
        return self._valid(
            ops.matrix_diag_part(x),
            lambda each: ops.not_equal(each, 0),
            "Input must have all diagonal entries nonzero:",
        )

    def _forward(self, x: Tensor) -> Tensor:
        diagonal = self._diagonal(x)
        identity = ops.matrix_diag(ops.ones_like(diagonal))
        return ops.linalg.matrix_triangular_solve(ops.matrix_set_diag(x, diagonal), identity)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._forward(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        # As in 1.15, this is the Jacobian over all n * n elements, not only the triangle's.
        size = ops.cast(vector_size(x), x.dtype.base_dtype)
        return -2 * size * ops.reduce_sum(ops.log(ops.abs(self._diagonal(x))), -1)


class FillTriangular(Bijector):
    """From a vector to the triangular matrix that `fill_triangular` makes of it."""

    def __init__(
        self, upper: bool = False, validate_args: bool = False, name: str = "fill_triangular"
    ) -> None:
        self._upper = upper
        super().__init__(None, False, validate_args, None, 1, 2, name)

    def _forward(self, x: Tensor) -> Tensor:
        return fill_triangular(x, self._upper)

    def _inverse(self, y: Tensor) -> Tensor:
        return fill_triangular_inverse(y, self._upper)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.zeros_like(x[..., 0])

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        count = input_shape.as_list()[-1]
        return input_shape[:-1].concatenate([None if count is None else triangle_side(count)] * 2)

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        rows, columns = output_shape.as_list()[-2:]
        if rows is None or columns is None:
            return output_shape[:-2].concatenate([None])
        if rows != columns:
            raise ValueError(f"Matrix must be square. (saw [{rows}, {columns}])")
        return output_shape[:-2].concatenate([rows * (rows + 1) // 2])

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        count = input_shape[-1]
        side = self._valid(
            triangle_side(count),
            lambda n: ops.equal(n * (n + 1), 2 * count),
            "Vector length is not a triangular number:",
        )
        return ops.concat([input_shape[:-1], [side, side]], 0)

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        side = self._valid(
            output_shape[-1], lambda n: ops.equal(n, output_shape[-2]), "Matrix must be square:"
        )
        return ops.concat([output_shape[:-2], [side * (side + 1) // 2]], 0)


class TransformDiagonal(Bijector):
    """Applies `diag_bijector` to the diagonal of a matrix, and keeps the rest."""

    def __init__(
        self, diag_bijector: Bijector, validate_args: bool = False, name: str = "transform_diagonal"
    ) -> None:
        self._diag_bijector = diag_bijector
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.matrix_set_diag(x, self._diag_bijector.forward(ops.matrix_diag_part(x)))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.matrix_set_diag(y, self._diag_bijector.inverse(ops.matrix_diag_part(y)))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._diag_bijector.forward_log_det_jacobian(ops.matrix_diag_part(x), 1)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return self._diag_bijector.inverse_log_det_jacobian(ops.matrix_diag_part(y), 1)


class ScaleTriL(Chain):
    """From any vector to a lower triangular matrix with a positive diagonal."""

    def __init__(
        self,
        diag_bijector: Bijector | None = None,
        diag_shift: TensorLike = 1e-5,
        validate_args: bool = False,
        name: str = "scale_tril",
    ) -> None:
        positive = diag_bijector or Softplus(validate_args=validate_args)
        if diag_shift is not None:
            positive = Chain([AffineScalar(diag_shift), positive])
        super().__init__([TransformDiagonal(positive), FillTriangular()], validate_args, name)
