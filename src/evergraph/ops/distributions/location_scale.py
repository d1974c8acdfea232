"""Distributions that shift and stretch a standard one: normal, Laplace, Student's t and uniform."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, name_scope
from evergraph.ops.distributions.distribution import checked
from evergraph.ops.distributions.parametric import Parametric, divergence_within, second_seed

_LOG_SQRT_2PI = math.log(2 * math.pi) / 2
# Below this, erfc nears float32's underflow while the asymptotic series is already exact enough.
_FAR_TAIL = -12.0


def _normal_cdf(z: Tensor) -> Tensor:
    return 0.5 * ops.erfc(-z / math.sqrt(2))


def _normal_log_cdf(z: Tensor) -> Tensor:
    # Each branch gets only inputs on which its gradient is finite.
    far, negative = ops.minimum(z, _FAR_TAIL), ops.where_v2(z < 0, z, ops.zeros_like(z))
    r = 1 / ops.square(far)
    series = 1 - r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r * (1 - 9 * r))))
    tail = ops.log(series / -far) - ops.square(far) / 2 - _LOG_SQRT_2PI
    lower = ops.log(_normal_cdf(ops.maximum(negative, _FAR_TAIL)))
    upper = ops.log1p(-_normal_cdf(negative - z))
    return ops.where_v2(z < _FAR_TAIL, tail, ops.where_v2(z < 0, lower, upper))


def normal_quantile(p: Tensor) -> Tensor:
    """Hastings' estimate for the lower tail, refined by Newton's method on the logarithm."""
    log_tail = ops.log(ops.minimum(p, 1 - p))
    t = ops.sqrt(-2 * log_tail)
    z = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t
    for _ in range(3):
        log_cdf = _normal_log_cdf(z)
        z -= (log_cdf - log_tail) * ops.exp(log_cdf + ops.square(z) / 2 + _LOG_SQRT_2PI)
    z = ops.where_v2(ops.is_inf(log_tail), log_tail, z)
    return ops.where_v2(p <= 0.5, z, -z)


class _LocationScale(Parametric):
    """A distribution that is symmetric about `loc`."""

    _elementwise_parameters: ClassVar[tuple[str, ...]] = ("loc", "scale")
    _positive_parameters = ("scale", "df")
    loc: Tensor
    scale: Tensor

    def _z(self, x: Tensor) -> Tensor:
        with name_scope("standardize"):
            return (x - self.loc) / self.scale

    def _mode(self) -> Tensor:
        return self._over_batch(self.loc)

    _mean = _mode


class Normal(_LocationScale):
    """The normal distribution with mean `loc` and standard deviation `scale`."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Normal",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, loc=loc, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        noise = ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed)
        return noise * self.scale + self.loc

    def _log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * ops.square(self._z(x)) - (_LOG_SQRT_2PI + ops.log(self.scale))

    def _cdf(self, x: Tensor) -> Tensor:
        return _normal_cdf(self._z(x))

    def _log_cdf(self, x: Tensor) -> Tensor:
        return _normal_log_cdf(self._z(x))

    def _survival_function(self, x: Tensor) -> Tensor:
        return _normal_cdf(-self._z(x))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return _normal_log_cdf(-self._z(x))

    def _quantile(self, p: Tensor) -> Tensor:
        return normal_quantile(p) * self.scale + self.loc

    def _entropy(self) -> Tensor:
        return 0.5 + _LOG_SQRT_2PI + ops.log(self._stddev())

    def _stddev(self) -> Tensor:
        return self.scale * ops.ones_like(self.loc)

    def _mode(self) -> Tensor:
        return self.loc * ops.ones_like(self.scale)

    _mean = _mode


@divergence_within(Normal)
def _normal_divergence(a: Normal, b: Normal) -> Tensor:
    one, two, half = (ops.constant(number, a.dtype) for number in (1, 2, 0.5))
    variances = ops.square(a.scale), ops.square(b.scale)
    ratio = variances[0] / variances[1]
    return ops.squared_difference(a.loc, b.loc) / (two * variances[1]) + half * (ratio - one - ops.log(ratio))


class Laplace(_LocationScale):
    """The double exponential distribution around `loc`."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Laplace",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, loc=loc, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        above_minus_one = np.finfo(self.dtype.numpy).epsneg - 1
        u = ops.random_uniform(self._draws_shape(n), above_minus_one, 1, self.dtype, seed)
        return self.loc - self.scale * ops.sign(u) * ops.log1p(-ops.abs(u))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -ops.abs(self._z(x)) - (math.log(2) + ops.log(self.scale))

    def _cdf(self, x: Tensor) -> Tensor:
        z = self._z(x)
        return 0.5 - 0.5 * ops.sign(z) * ops.expm1(-ops.abs(z))

    def _log_cdf(self, x: Tensor) -> Tensor:
        z = self._z(x)
        return ops.where_v2(z < 0, z - math.log(2), ops.log1p(-0.5 * ops.exp(-ops.abs(z))))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return self._log_cdf(2 * self.loc - x)

    def _entropy(self) -> Tensor:
        return 1 + math.log(2) + ops.log(self.scale + ops.zeros_like(self.loc))

    def _stddev(self) -> Tensor:
        return math.sqrt(2) * self.scale + ops.zeros_like(self.loc)

    def _mode(self) -> Tensor:
        return self.loc + ops.zeros_like(self.scale)

    _mean = _mode


class StudentT(_LocationScale):
    """Student's t distribution with `df` degrees of freedom, shifted and scaled."""

    _elementwise_parameters = ("df", "loc", "scale")
    df: Tensor

    def __init__(
        self,
        df: TensorLike,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "StudentT",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, df=df, loc=loc, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        noise = ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed)
        df = self._over_batch(self.df)
        chi_squared = ops.random_gamma([n], 0.5 * df, 0.5, self.dtype, second_seed(seed, "student_t"))
        return noise * ops.rsqrt(chi_squared / df) * self.scale + self.loc

    def _log_normalizer(self) -> Tensor:
        spread = ops.log(ops.abs(self.scale)) + 0.5 * ops.log(self.df) + 0.5 * math.log(math.pi)
        return spread + ops.lgamma(0.5 * self.df) - ops.lgamma(0.5 * (self.df + 1))

    def _log_prob(self, x: Tensor) -> Tensor:
        z = self._z(x)
        return -0.5 * (self.df + 1) * ops.log1p(z**2.0 / self.df) - self._log_normalizer()

    def _cdf(self, x: Tensor) -> Tensor:
        z = (x - self.loc) / ops.abs(self.scale)
        closeness = self.df / (ops.square(z) + self.df)
        halves = 0.5 * ops.ones_like(closeness)
        tail = 0.5 * ops.betainc(self.df * halves, halves, closeness)
        return ops.where_v2(z < 0, tail, 1 - tail)

    def _entropy(self) -> Tensor:
        half = (self.df + 1) / 2
        falloff = half * (ops.digamma(half) - ops.digamma(self.df / 2))
        return self._over_batch(self._log_normalizer() + falloff)

    def _mean(self) -> Tensor:
        return self._where_defined(self.df > 1, self._mode(), "mean not defined for df <= 1")

    def _variance(self) -> Tensor:
        excess = ops.where_v2(self.df > 2, self.df - 2, ops.ones_like(self.df))
        finite = self._over_batch(ops.square(self.scale) * self.df / excess)
        variance = ops.where_v2(self.df > 2, finite, ops.constant(math.inf, self.dtype))
        return self._where_defined(self.df > 1, variance, "variance not defined for df <= 1")


class Uniform(Parametric):
    """The uniform distribution on [low, high)."""

    _elementwise_parameters = ("low", "high")
    low: Tensor
    high: Tensor

    def __init__(
        self,
        low: TensorLike = 0.0,
        high: TensorLike = 1.0,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Uniform",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, low=low, high=high)
        if validate_args:
            complaint = "uniform not defined when low >= high"
            self.low = checked(self.low, self.low < self.high, complaint)

    def range(self, name: str = "range") -> Tensor:
        """`high - low`."""
        with self._name_scope(name):
            return self.high - self.low

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        units = ops.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed)
        return self.low + self.range() * units

    def _prob(self, x: Tensor) -> Tensor:
        x = self._over_batch(x)
        undefined, outside = ops.is_nan(x), (x < self.low) | (x >= self.high)
        return ops.where_v2(
            undefined, x, ops.where_v2(outside, ops.zeros_like(x), ops.ones_like(x) / self.range())
        )

    def _cdf(self, x: Tensor) -> Tensor:
        share = ops.where_v2(x < self.low, ops.zeros_like(x), (x - self.low) / self.range())
        return ops.where_v2(x >= self.high, ops.ones_like(x), share)

    def _entropy(self) -> Tensor:
        return ops.log(self.range())

    def _mean(self) -> Tensor:
        return (self.low + self.high) / 2

    def _stddev(self) -> Tensor:
        return self.range() / math.sqrt(12)
