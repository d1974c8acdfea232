"""The Wishart distribution of positive definite matrices."""

from __future__ import annotations

import math

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import vector_size
from evergraph.graph import Tensor, TensorLike, TensorShape, convert_to_tensor, name_scope, static_value
from evergraph.ops.distributions import FULLY_REPARAMETERIZED, Distribution
from evergraph.ops.distributions.distribution import checked
from evergraph.ops.distributions.parametric import second_seed
from evergraph.ops.linalg import LinearOperatorLowerTriangular


def _gram(factor: Tensor) -> Tensor:
    return ops.matmul(factor, factor, adjoint_b=True)


def _log_det_of_gram(factor: Tensor) -> Tensor:
    return 2 * ops.reduce_sum(ops.log(ops.abs(ops.matrix_diag_part(factor))), -1)


class WishartCholesky(Distribution):
    """The sum of `df` outer products of normal vectors, whose covariance has the Cholesky factor `scale`.

    With `cholesky_input_output_matrices`, samples, points and statistics are Cholesky factors too.
    """

    def __init__(
        self,
        df: TensorLike,
        scale: TensorLike,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartCholesky",
    ) -> None:
        with name_scope(name, values=[df, scale]) as scope:
            self._factor = ops.matrix_band_part(convert_to_tensor(scale, name="scale"), -1, 0)
            dtype = self._factor.dtype
            self.scale_operator = LinearOperatorLowerTriangular(self._factor)
            self.df, size = convert_to_tensor(df, dtype, name="df"), vector_size(self._factor)
            self.dimension = ops.cast(size, dtype)
            known, complaint = (
                static_value(self.df),
                "Degrees of freedom cannot be less than the dimension of the scale",
            )
            if known is not None and isinstance(size, int) and (known < size).any():
                raise ValueError(f"{complaint}: {known} and {size}")
            if validate_args:
                self.df = checked(self.df, self.df >= self.dimension, complaint)
            self._half_dfs = (self.df[..., None] - ops.range(self.dimension)) / 2
        self.cholesky_input_output_matrices = cholesky_input_output_matrices
        super().__init__(
            dtype, FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, None, [self._factor], scope
        )

    def _batch_shape(self) -> TensorShape:
        return self._factor.shape[:-2]

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self._factor)[:-2]

    def _event_shape(self) -> TensorShape:
        return self._factor.shape.with_rank_at_least(2)[-2:]

    def _event_shape_tensor(self) -> Tensor:
        return ops.shape(self._factor)[-2:]

    def _output(self, factor: Tensor) -> Tensor:
        return factor if self.cholesky_input_output_matrices else _gram(factor)

    def scale(self) -> Tensor:
        """The scale matrix, in the form that samples have."""
        return self._output(self._factor)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        # Bartlett's decomposition.
        noise = ops.random_normal(ops.concat([[n], ops.shape(self._factor)], 0), dtype=self.dtype, seed=seed)
        halves = self._half_dfs + ops.zeros_like(self._factor[..., 0])
        squares = ops.random_gamma([n], halves, 0.5, self.dtype, second_seed(seed, "wishart"))
        lower = ops.matrix_set_diag(ops.matrix_band_part(noise, -1, 0), ops.sqrt(squares))
        return self._output(ops.matmul(self._factor, lower))

    def _log_prob(self, x: Tensor) -> Tensor:
        factor = x if self.cholesky_input_output_matrices else ops.linalg.cholesky(x)
        trace = ops.reduce_sum(ops.square(self.scale_operator.solve(factor)), [-2, -1])
        return (
            (self.df - self.dimension - 1) * _log_det_of_gram(factor) - trace
        ) / 2 - self.log_normalization()

    def log_normalization(self, name: str = "log_normalization") -> Tensor:
        """The logarithm of the density's normalizing constant."""
        with self._name_scope(name):
            size = self.dimension
            gammas = ops.reduce_sum(ops.lgamma(self._half_dfs), -1) + size * (size - 1) * (
                math.log(math.pi) / 4
            )
            return self.df * (_log_det_of_gram(self._factor) + size * math.log(2)) / 2 + gammas

    def mean_log_det(self, name: str = "mean_log_det") -> Tensor:
        """The expected logarithm of a sample's determinant."""
        with self._name_scope(name):
            return ops.reduce_sum(ops.digamma(self._half_dfs) + math.log(2), -1) + _log_det_of_gram(
                self._factor
            )

    def _entropy(self) -> Tensor:
        spread = self.df * self.dimension - (self.df - self.dimension - 1) * self.mean_log_det()
        return self.log_normalization() + spread / 2

    def _scale_times(self, count: Tensor) -> Tensor:
        return self._output(ops.sqrt(count)[..., None, None] * self._factor)

    def _mean(self) -> Tensor:
        return self._scale_times(self.df)

    def _mode(self) -> Tensor:
        return self._scale_times(self.df - self.dimension - 1)

    def _element_variances(self) -> Tensor:
        scale = _gram(self._factor)
        diagonal = ops.matrix_diag_part(scale)
        return self.df[..., None, None] * (ops.square(scale) + diagonal[..., None] * diagonal[..., None, :])

    def _variance(self) -> Tensor:
        variances = self._element_variances()
        return ops.linalg.cholesky(variances) if self.cholesky_input_output_matrices else variances

    def _stddev(self) -> Tensor:
        if self.cholesky_input_output_matrices:
            raise ValueError(
                "Computing std. dev. when is cholesky_input_output_matrices = True does not make sense."
            )
        # 1.15 takes the root of the matrix, not of each element.
        return ops.linalg.cholesky(self._element_variances())


class WishartFull(WishartCholesky):
    """Like `WishartCholesky`, given the covariance itself."""

    def __init__(
        self,
        df: TensorLike,
        scale: TensorLike,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartFull",
    ) -> None:
        super().__init__(
            df,
            ops.linalg.cholesky(scale),
            cholesky_input_output_matrices,
            validate_args,
            allow_nan_stats,
            name,
        )
