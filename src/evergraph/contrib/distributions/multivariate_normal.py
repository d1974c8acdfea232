"""Normal distributions of vectors: `loc + scale @ noise`, for four ways to give the scale."""

from __future__ import annotations

import math
from typing import Any

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import AffineLinearOperator, scale_operator
from evergraph.graph import Dims, Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.core import broadcast_dims
from evergraph.ops.distributions import FULLY_REPARAMETERIZED, Distribution
from evergraph.ops.distributions.parametric import divergence_within

_LOG_2PI = math.log(2 * math.pi)


def _ones_like_loc(loc: Tensor | None, scale_name: str) -> Tensor:
    if loc is None:
        raise ValueError(f"Must specify one or both of `loc`, `{scale_name}`.")
    return ops.ones(
        ops.shape(loc)[-1:] if loc.dims is None or loc.dims[-1] is None else loc.dims[-1:], loc.dtype
    )


def _tensor(value: TensorLike, name: str, like: Tensor | None = None) -> Any:
    dtype = None if like is None else like.dtype.base_dtype
    return None if value is None else convert_to_tensor(value, name=name, preferred_dtype=dtype)


class _MultivariateNormal(Distribution):
    """The scale is the lower triangle `tril`, or without one the diagonal `diagonal`."""

    def __init__(
        self, loc: Any, diagonal: Tensor, tril: Tensor | None, validate: bool, allow_nan: bool, name: str
    ) -> None:
        self.loc, self._diagonal, self._tril = loc, diagonal, tril
        self._center = ops.zeros_like(diagonal) if loc is None else loc
        self._center.shape.with_rank_at_least(1)
        self._dims = broadcast_dims(self._center.dims, diagonal.dims)
        parents = [self._center, diagonal]
        super().__init__(
            diagonal.dtype.base_dtype, FULLY_REPARAMETERIZED, validate, allow_nan, None, parents, name
        )

    @property
    def scale(self) -> Any:
        """The scale as a LinearOperator."""
        if self._tril is None:
            return ops.linalg.LinearOperatorDiag(self._diagonal)
        return ops.linalg.LinearOperatorLowerTriangular(self._tril)

    @property
    def bijector(self) -> AffineLinearOperator:
        """The map from standard normal noise to samples."""
        return AffineLinearOperator(self.loc, self.scale)

    def _batch_shape(self) -> Dims:
        return None if self._dims is None else self._dims[:-1]

    def _event_shape(self) -> Dims:
        return (self._dims or (None,))[-1:]

    def _shape(self) -> Tensor:
        return ops.broadcast_dynamic_shape(ops.shape(self._center), ops.shape(self._diagonal))

    def _batch_shape_tensor(self) -> Tensor:
        return self._shape()[:-1]

    def _event_shape_tensor(self) -> Tensor:
        return self._shape()[-1:]

    def _matrix(self) -> Tensor:
        return ops.matrix_diag(self._diagonal) if self._tril is None else self._tril

    def _whitened(self, columns: Tensor) -> Tensor:
        """The inverse of the scale, times a matrix."""
        if self._tril is None:
            return columns / self._diagonal[..., None]
        identity = ops.matrix_diag(ops.ones_like(self._diagonal))
        return ops.matmul(ops.linalg.matrix_triangular_solve(self._tril, identity), columns)

    def _log_determinant(self) -> Tensor:
        return ops.reduce_sum(ops.log(ops.abs(self._diagonal)), -1)

    def _size(self) -> Tensor:
        return ops.cast(self.event_shape_tensor()[0], self.dtype)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        noise = ops.random_normal(ops.concat([[n], self._shape()], 0), dtype=self.dtype, seed=seed)
        return self._center + self._colored(noise)

    def _colored(self, noise: Tensor) -> Tensor:
        if self._tril is None:
            return self._diagonal * noise
        return ops.matmul(self._tril, noise[..., None])[..., 0]

    def _log_prob(self, x: Tensor) -> Tensor:
        distance = ops.reduce_sum(ops.square(self._whitened((x - self._center)[..., None])), [-2, -1])
        return -0.5 * (distance + _LOG_2PI * self._size()) - self._log_determinant()

    def _entropy(self) -> Tensor:
        each = ops.log(ops.abs(self._diagonal)) + (1 + _LOG_2PI) / 2
        return ops.reduce_sum(each + ops.zeros_like(self._center), -1)

    def _mean(self) -> Tensor:
        return self._center + ops.zeros_like(self._diagonal)

    _mode = _mean

    def _variance(self) -> Tensor:
        return (
            ops.square(self._diagonal) if self._tril is None else ops.reduce_sum(ops.square(self._tril), -1)
        )

    def _covariance(self) -> Tensor:
        return ops.matmul(self._matrix(), self._matrix(), adjoint_b=True)


@divergence_within(_MultivariateNormal)
def _divergence(a: _MultivariateNormal, b: _MultivariateNormal) -> Tensor:
    if a._tril is None and b._tril is None:
        spread = ops.reduce_sum(ops.square(a._diagonal / b._diagonal), -1)
    else:
        spread = ops.reduce_sum(ops.square(b._whitened(a._matrix())), [-2, -1])
    distance = ops.reduce_sum(ops.square(b._whitened((b._center - a._center)[..., None])), [-2, -1])
    return b._log_determinant() - a._log_determinant() + (spread + distance - a._size()) / 2


class MultivariateNormalDiag(_MultivariateNormal):
    """Independent elements, whose standard deviations are the sum of the two scales that are given."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        with name_scope(name, values=[loc, scale_diag, scale_identity_multiplier]) as scope:
            loc = _tensor(loc, "loc")
            diagonal = _tensor(scale_diag, "scale_diag", loc)
            if scale_identity_multiplier is not None:
                shared = _tensor(scale_identity_multiplier, "scale_identity_multiplier", loc)[..., None]
                diagonal = (
                    shared * _ones_like_loc(loc, "scale_diag") if diagonal is None else diagonal + shared
                )
            elif diagonal is None:
                diagonal = _ones_like_loc(loc, "scale_diag")
            super().__init__(loc, diagonal, None, validate_args, allow_nan_stats, scope)


class MultivariateNormalTriL(_MultivariateNormal):
    """Given by the Cholesky factor of the covariance, of which only the lower triangle counts."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_tril: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        with name_scope(name, values=[loc, scale_tril]) as scope:
            loc = _tensor(loc, "loc")
            if scale_tril is None:
                diagonal, tril = _ones_like_loc(loc, "scale_tril"), None
            else:
                tril = ops.matrix_band_part(_tensor(scale_tril, "scale_tril", loc), -1, 0)
                diagonal = ops.matrix_diag_part(tril)
            super().__init__(loc, diagonal, tril, validate_args, allow_nan_stats, scope)


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    """Given by the covariance matrix."""

    def __init__(
        self,
        loc: TensorLike = None,
        covariance_matrix: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        with name_scope(name, values=[loc, covariance_matrix]) as scope:
            loc = _tensor(loc, "loc")
            matrix = _tensor(covariance_matrix, "covariance_matrix", loc)
            if validate_args and matrix is not None:
                check = ops.assert_near(
                    matrix, ops.matrix_transpose(matrix), message="Matrix was not symmetric"
                )
                matrix = ops.with_dependencies([check], matrix)
            tril = None if matrix is None else ops.linalg.cholesky(matrix)
        super().__init__(loc, tril, validate_args, allow_nan_stats, scope)


class MultivariateNormalDiagPlusLowRank(_MultivariateNormal):
    """The scale is a diagonal plus `V @ diag(scale_perturb_diag) @ V.T`, with `scale_perturb_factor` as V."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        scale_perturb_factor: TensorLike = None,
        scale_perturb_diag: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagPlusLowRank",
    ) -> None:
        parts = [scale_identity_multiplier, scale_diag, None, scale_perturb_factor, scale_perturb_diag]
        with name_scope(name, values=[loc, *parts]) as scope:
            loc = _tensor(loc, "loc")
            self._operator = scale_operator(loc, validate_args, *parts)
            tril = ops.linalg.cholesky(self._covariance())
            super().__init__(loc, ops.matrix_diag_part(tril), tril, validate_args, allow_nan_stats, scope)

    @property
    def scale(self) -> Any:
        return self._operator

    def _covariance(self) -> Tensor:
        return self._operator.matmul(self._operator.to_dense(), adjoint_arg=True)

    def _colored(self, noise: Tensor) -> Tensor:
        return self._operator.matvec(noise)
