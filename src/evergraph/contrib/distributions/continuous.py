"""The Cauchy, half-normal, chi-squared, inverse gamma, Kumaraswamy and sinh-arcsinh distributions."""

from __future__ import annotations

import math
from collections.abc import Callable

from evergraph import ops
from evergraph.contrib.distributions.bijectors import elementwise
from evergraph.contrib.distributions.bijectors.chain import Chain
from evergraph.contrib.distributions.transformed import TransformedDistribution
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.distributions import Distribution, Gamma, Normal, Uniform
from evergraph.ops.distributions.distribution import checked
from evergraph.ops.distributions.location_scale import _LocationScale, normal_quantile
from evergraph.ops.distributions.parametric import Parametric


class Cauchy(_LocationScale):
    """Student's t with one degree of freedom. It has no mean."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Cauchy",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, loc=loc, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return self._quantile(ops.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -ops.log1p(ops.square(self._z(x))) - ops.log(math.pi * self.scale)

    def _cdf(self, x: Tensor) -> Tensor:
        return 0.5 + ops.atan(self._z(x)) / math.pi

    def _quantile(self, p: Tensor) -> Tensor:
        return self.loc + self.scale * ops.tan((p - 0.5) * math.pi)

    def _entropy(self) -> Tensor:
        return self._over_batch(ops.log(4 * math.pi * self.scale))

    def _mean(self) -> Tensor:
        if not self.allow_nan_stats:
            raise ValueError("The mean and the standard deviation are undefined for Cauchy distribution.")
        return self._over_batch(ops.constant(math.nan, self.dtype))

    _stddev = _mean


class HalfNormal(Parametric):
    """The magnitude of a normal draw about zero."""

    _elementwise_parameters = _positive_parameters = ("scale",)
    scale: Tensor

    def __init__(
        self,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "HalfNormal",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return ops.abs(self.scale * ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        inside = -ops.square(x / self.scale) / 2 - ops.log(self.scale * math.sqrt(math.pi / 2))
        return ops.where_v2(x < 0, ops.constant(-math.inf, self.dtype), inside)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.erf(ops.relu(x) / (self.scale * math.sqrt(2)))

    def _quantile(self, p: Tensor) -> Tensor:
        return -self.scale * normal_quantile((1 - p) / 2)

    def _entropy(self) -> Tensor:
        return ops.log(ops.square(self.scale) * (math.pi * math.e / 2)) / 2

    def _mean(self) -> Tensor:
        return self.scale * math.sqrt(2 / math.pi)

    def _variance(self) -> Tensor:
        return ops.square(self.scale) * (1 - 2 / math.pi)

    def _mode(self) -> Tensor:
        return ops.zeros(self.batch_shape_tensor(), self.dtype)


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal draws."""

    _elementwise_parameters = ("df",)

    def __init__(
        self, df: TensorLike, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2"
    ) -> None:
        self.df = convert_to_tensor(df, name="df")
        super().__init__(
            self.df / 2, ops.constant(0.5, self.df.dtype.base_dtype), validate_args, allow_nan_stats, name
        )


class InverseGamma(Parametric):
    """The reciprocal of a gamma draw."""

    _elementwise_parameters = _positive_parameters = ("concentration", "rate")
    concentration: Tensor
    rate: Tensor

    def __init__(
        self,
        concentration: TensorLike,
        rate: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGamma",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, concentration=concentration, rate=rate)

    def _ratio(self, x: Tensor) -> Tensor:
        return self.rate / self._in_support(x, lambda x: x > 0)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return 1 / ops.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        ratio = self._ratio(x)
        return self.concentration * ops.log(ratio) - ratio - ops.log(x) - ops.lgamma(self.concentration)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igammac(self.concentration, self._ratio(x))

    def _entropy(self) -> Tensor:
        a = self.concentration
        return a + ops.log(self.rate) + ops.lgamma(a) - (a + 1) * ops.digamma(a)

    def _mean(self) -> Tensor:
        a = self.concentration
        return self._where_defined(a > 1, self.rate / (a - 1), "mean undefined when any concentration <= 1")

    def _variance(self) -> Tensor:
        a = self.concentration
        variance = ops.square(self.rate / (a - 1)) / (a - 2)
        return self._where_defined(a > 2, variance, "variance undefined when any concentration <= 2")

    def _mode(self) -> Tensor:
        return self.rate / (self.concentration + 1)


class Kumaraswamy(TransformedDistribution):
    """Like the beta distribution, with a cdf that has a closed form."""

    def __init__(
        self,
        concentration1: TensorLike = None,
        concentration0: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Kumaraswamy",
    ) -> None:
        with name_scope(name, values=[concentration1, concentration0]) as scope:
            quantile = elementwise.Kumaraswamy(concentration1, concentration0, validate_args)
            self.concentration1, self.concentration0 = quantile.concentration1, quantile.concentration0
            zeros = ops.zeros_like(self.concentration1 + self.concentration0)
            units = Uniform(zeros, zeros + 1, allow_nan_stats=allow_nan_stats)
        super().__init__(units, quantile, validate_args=validate_args, name=scope)

    def _moment(self, order: int) -> Tensor:
        a, b = 1 + order / self.concentration1, self.concentration0
        return ops.exp(ops.lgamma(a) + ops.lgamma(b + 1) - ops.lgamma(a + b))

    def _entropy(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        harmonic = ops.digamma(b + 1) - ops.digamma(ops.ones_like(b))
        return 1 - 1 / b + (1 - 1 / a) * harmonic - ops.log(a * b)

    def _mean(self) -> Tensor:
        return self._moment(1)

    def _variance(self) -> Tensor:
        return self._moment(2) - ops.square(self._moment(1))

    def _mode(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        mode, defined = ((a - 1) / (a * b - 1)) ** (1 / a), (a > 1) & (b > 1)
        if self.allow_nan_stats:
            return ops.where_v2(defined, mode, ops.constant(math.nan, self.dtype))
        return checked(mode, defined, "Mode undefined for a concentration <= 1:")


def sinh_arcsinh_warp(
    skewness: TensorLike, tailweight: TensorLike, like: Tensor
) -> tuple[elementwise.SinhArcsinh, Tensor]:
    """The bijector, and the factor with which it would keep 2 in its place if it had no skewness."""
    skewness = convert_to_tensor(0.0 if skewness is None else skewness, like.dtype.base_dtype)
    warp = elementwise.SinhArcsinh(skewness, tailweight)
    return warp, 2 / ops.sinh(math.asinh(2) * warp.tailweight)


class SinhArcsinh(TransformedDistribution):
    """`distribution`, by default the standard normal, with other skew and tails, scaled and shifted."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        skewness: TensorLike = None,
        tailweight: TensorLike = None,
        distribution: Distribution | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "SinhArcsinh",
    ) -> None:
        with name_scope(name, values=[loc, scale, skewness, tailweight]) as scope:
            self.loc = convert_to_tensor(loc, name="loc")
            self.scale = convert_to_tensor(scale, self.loc.dtype.base_dtype, name="scale")
            warp, factor = sinh_arcsinh_warp(skewness, tailweight, self.loc)
            self.skewness, self.tailweight = warp.skewness, warp.tailweight
            stretch = elementwise.AffineScalar(self.loc, self.scale * factor, validate_args)
            batch = ops.shape(self.loc + self.scale + self.skewness + self.tailweight)
            base = distribution or standard(Normal, self.loc, allow_nan_stats)
        super().__init__(base, Chain([stretch, warp]), batch, validate_args=validate_args, name=scope)


def standard(family: Callable[..., Distribution], like: Tensor, allow_nan_stats: bool) -> Distribution:
    """The scalar member of a location-scale family with location 0 and scale 1, in the dtype of `like`."""
    zero = ops.zeros([], like.dtype.base_dtype)
    return family(zero, ops.ones_like(zero), allow_nan_stats=allow_nan_stats)
