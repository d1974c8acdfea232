"""Vectors of independent exponential, Laplace or sinh-arcsinh draws, scaled and shifted."""

from __future__ import annotations

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import AffineLinearOperator, scale_operator, vector_size
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.chain import Chain
from evergraph.contrib.distributions.continuous import sinh_arcsinh_warp, standard
from evergraph.contrib.distributions.transformed import TransformedDistribution
from evergraph.graph import Tensor, TensorLike, convert_to_tensor
from evergraph.ops.distributions import Distribution, Exponential, Laplace, Normal
from evergraph.ops.linalg import LinearOperatorDiag


class _DiagonallyScaled(TransformedDistribution):
    def _take(self, loc: TensorLike, diag: TensorLike, multiplier: TensorLike, validate: bool) -> Tensor:
        self.loc = None if loc is None else convert_to_tensor(loc, name="loc")
        self.scale = scale_operator(self.loc, validate, multiplier, diag)
        self._diagonal = self.scale.diag_part()
        return self._diagonal

    def _build(self, base: Distribution, bijector: Bijector, validate: bool, name: str) -> None:
        whole = self._diagonal if self.loc is None else self._diagonal + self.loc
        batch = ops.shape(whole[..., 0])
        super().__init__(base, bijector, batch, [vector_size(whole)], validate, name)


class _AffineMoments(_DiagonallyScaled):
    def _moved(self, standard_value: Tensor) -> Tensor:
        return self.bijector.forward(standard_value + ops.zeros(self.event_shape_tensor(), self.dtype))

    def _mean(self) -> Tensor:
        return self._moved(self.distribution.mean())

    def _mode(self) -> Tensor:
        return self._moved(ops.zeros([], self.dtype))

    def _variance(self) -> Tensor:
        return ops.square(self._diagonal) * self.distribution.variance()

    def _covariance(self) -> Tensor:
        return ops.matrix_diag(self._variance())


class VectorExponentialDiag(_AffineMoments):
    """`loc + scale * x`, where the elements of `x` are exponential with rate 1."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorExponentialDiag",
    ) -> None:
        diagonal = self._take(loc, scale_diag, scale_identity_multiplier, validate_args)
        base = Exponential(ops.ones([], diagonal.dtype), allow_nan_stats=allow_nan_stats)
        self._build(base, AffineLinearOperator(self.loc, self.scale), validate_args, name)


class VectorLaplaceDiag(_AffineMoments):
    """`loc + scale * x`, where the elements of `x` are standard Laplace draws."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorLaplaceDiag",
    ) -> None:
        diagonal = self._take(loc, scale_diag, scale_identity_multiplier, validate_args)
        base = standard(Laplace, diagonal, allow_nan_stats)
        self._build(base, AffineLinearOperator(self.loc, self.scale), validate_args, name)


class VectorSinhArcsinhDiag(_DiagonallyScaled):
    """A vector of independent `SinhArcsinh` draws."""

    def __init__(
        self,
        loc: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        skewness: TensorLike = None,
        tailweight: TensorLike = None,
        distribution: Distribution | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalLinearOperator",
    ) -> None:
        diagonal = self._take(loc, scale_diag, scale_identity_multiplier, validate_args)
        warp, factor = sinh_arcsinh_warp(skewness, tailweight, diagonal)
        self.skewness, self.tailweight = warp.skewness, warp.tailweight
        stretch = AffineLinearOperator(self.loc, LinearOperatorDiag(diagonal * factor))
        base = distribution or standard(Normal, diagonal, allow_nan_stats)
        self._build(base, Chain([stretch, warp]), validate_args, name)
