"""The gamma distribution and those made from it: exponential, beta and Dirichlet."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.distributions.parametric import Parametric, divergence_within, second_seed


class Gamma(Parametric):
    """The gamma distribution, whose mean is `concentration / rate`."""

    _elementwise_parameters: ClassVar[tuple[str, ...]] = ("concentration", "rate")
    _positive_parameters = ("concentration", "rate")
    concentration: Tensor
    rate: Tensor

    def __init__(
        self,
        concentration: TensorLike,
        rate: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Gamma",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, concentration=concentration, rate=rate)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return ops.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        x, a = self._in_support(x, lambda x: x > 0), self.concentration
        return ops.xlogy(a - 1, x) - self.rate * x - (ops.lgamma(a) - a * ops.log(self.rate))

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igamma(self.concentration, self.rate * self._in_support(x, lambda x: x > 0))

    def _entropy(self) -> Tensor:
        a = self.concentration
        return a - ops.log(self.rate) + ops.lgamma(a) + (1 - a) * ops.digamma(a)

    def _mean(self) -> Tensor:
        return self.concentration / self.rate

    def _variance(self) -> Tensor:
        return self.concentration / ops.square(self.rate)

    def _mode(self) -> Tensor:
        a = self.concentration
        complaint = "mode not defined when any concentration <= 1"
        return self._where_defined(a > 1, (a - 1) / self.rate, complaint)


@divergence_within(Gamma)
def _gamma_divergence(p: Gamma, q: Gamma) -> Tensor:
    a, b, ratio = p.concentration, q.concentration, q.rate / p.rate
    of_shapes = (a - b) * ops.digamma(a) + ops.lgamma(b) - ops.lgamma(a)
    return of_shapes - b * ops.log(ratio) + a * (ratio - 1)


class Exponential(Gamma):
    """The exponential distribution, whose mean is `1 / rate`."""

    _elementwise_parameters = ("rate",)

    def __init__(
        self,
        rate: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Exponential",
    ) -> None:
        rate = convert_to_tensor(rate)
        super().__init__(ops.ones([], rate.dtype), rate, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        above_zero = np.finfo(self.dtype.numpy).tiny
        shape = ops.concat([[n], ops.shape(self.rate)], 0)
        units = ops.random_uniform(shape, above_zero, 1, self.dtype, seed)
        return -ops.log(units) / self.rate

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return -self.rate * x


class Beta(Parametric):
    """The beta distribution on (0, 1); `concentration1` pulls it towards 1."""

    _elementwise_parameters = _positive_parameters = ("concentration1", "concentration0")
    _reads_once = False
    concentration1: Tensor
    concentration0: Tensor

    def __init__(
        self,
        concentration1: TensorLike = None,
        concentration0: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Beta",
    ) -> None:
        given = {"concentration1": concentration1, "concentration0": concentration0}
        super().__init__(validate_args, allow_nan_stats, name, **given)
        with name_scope(self.name):
            self.total_concentration = self.concentration1 + self.concentration0

    def _log_normalizer(self) -> Tensor:
        return (
            ops.lgamma(self.concentration1)
            + ops.lgamma(self.concentration0)
            - ops.lgamma(self.total_concentration)
        )

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        a, b = (
            ops.ones_like(self.total_concentration) * each
            for each in (self.concentration1, self.concentration0)
        )
        first = ops.random_gamma([n], a, dtype=self.dtype, seed=seed)
        second = ops.random_gamma([n], b, dtype=self.dtype, seed=second_seed(seed, "beta"))
        return first / (first + second)

    def _log_prob(self, x: Tensor) -> Tensor:
        x = self._in_support(x, lambda x: (x > 0) & (x < 1))
        a, b = self.concentration1, self.concentration0
        return ops.xlogy(a - 1, x) + (b - 1) * ops.log1p(-x) - self._log_normalizer()

    def _cdf(self, x: Tensor) -> Tensor:
        ones = ops.ones_like(self.total_concentration * x)
        return ops.betainc(self.concentration1 * ones, self.concentration0 * ones, x * ones)

    def _entropy(self) -> Tensor:
        a, b, total = self.concentration1, self.concentration0, self.total_concentration
        return (
            self._log_normalizer()
            - (a - 1) * ops.digamma(a)
            - (b - 1) * ops.digamma(b)
            + (total - 2) * ops.digamma(total)
        )

    def _mean(self) -> Tensor:
        return self.concentration1 / self.total_concentration

    def _variance(self) -> Tensor:
        mean = self._mean()
        return mean * (1 - mean) / (1 + self.total_concentration)

    def _mode(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        complaint = "Mode undefined for a concentration <= 1"
        return self._where_defined((a > 1) & (b > 1), (a - 1) / (a + b - 2), complaint)


@divergence_within(Beta)
def _beta_divergence(p: Beta, q: Beta) -> Tensor:
    def term(own: Tensor, other: Tensor) -> Tensor:
        return ops.digamma(own) * (other - own)

    return (
        q._log_normalizer()
        - p._log_normalizer()
        - term(p.concentration1, q.concentration1)
        - term(p.concentration0, q.concentration0)
        + term(p.total_concentration, q.total_concentration)
    )


def shares_covariance(shares: Tensor) -> Tensor:
    """The covariance of one one-hot draw with the given class probabilities."""
    return ops.matrix_diag(shares) - shares[..., None] * shares[..., None, :]


class Dirichlet(Parametric):
    """The Dirichlet distribution over vectors of positive shares that sum to 1."""

    _class_parameters = _positive_parameters = ("concentration",)
    _has_vector_events, _reads_once = True, False
    concentration: Tensor

    def __init__(
        self,
        concentration: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Dirichlet",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, concentration=concentration)
        with name_scope(self.name):
            self.total_concentration = ops.reduce_sum(self.concentration, -1)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        weights = ops.random_gamma([n], self.concentration, dtype=self.dtype, seed=seed)
        return weights / ops.reduce_sum(weights, -1, keepdims=True)

    def _log_prob(self, x: Tensor) -> Tensor:
        tolerance = 10 * np.finfo(self.dtype.numpy).eps
        x = self._in_support(
            x, lambda x: (x > 0) & (ops.abs(ops.reduce_sum(x, -1, keepdims=True) - 1) < tolerance)
        )
        a = self.concentration
        return ops.reduce_sum(ops.xlogy(a - 1, x), -1) - ops.lbeta(a)

    def _expected_log_kernel(self, powers: Tensor) -> Tensor:
        """The expectation of log(prod(x ** powers))."""
        logs = ops.digamma(self.concentration) - ops.digamma(self.total_concentration)[..., None]
        return ops.reduce_sum(powers * logs, -1)

    def _entropy(self) -> Tensor:
        a, total = self.concentration, self.total_concentration
        classes = ops.cast(self.event_shape_tensor()[0], self.dtype)
        return (
            ops.lbeta(a)
            + (total - classes) * ops.digamma(total)
            - ops.reduce_sum((a - 1) * ops.digamma(a), -1)
        )

    def _mean(self) -> Tensor:
        return self.concentration / self.total_concentration[..., None]

    def _variance(self) -> Tensor:
        mean = self._mean()
        return mean * (1 - mean) / (1 + self.total_concentration[..., None])

    def _covariance(self) -> Tensor:
        return shares_covariance(self._mean()) / (1 + self.total_concentration[..., None, None])

    def _mode(self) -> Tensor:
        excess = self.concentration - 1
        return self._where_defined(
            ops.reduce_all(excess > 0, -1, keepdims=True),
            excess / ops.reduce_sum(excess, -1, keepdims=True),
            "Mode undefined when any concentration <= 1",
        )


@divergence_within(Dirichlet)
def _dirichlet_divergence(p: Dirichlet, q: Dirichlet) -> Tensor:
    a, b = p.concentration, q.concentration
    return ops.lbeta(b) - ops.lbeta(a) + p._expected_log_kernel(a - b)
