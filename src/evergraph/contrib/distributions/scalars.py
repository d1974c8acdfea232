"""The logistic and Poisson distributions."""

from __future__ import annotations

import math

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.distributions.location_scale import _LocationScale
from evergraph.ops.distributions.parametric import Parametric


class Logistic(_LocationScale):
    """The distribution whose cdf is a sigmoid."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Logistic",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, loc=loc, scale=scale)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        u = ops.random_uniform(self._draws_shape(n), np.finfo(self.dtype.numpy).tiny, 1.0, self.dtype, seed)
        return self.loc + self.scale * (ops.log(u) - ops.log1p(-1.0 * u))

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_cdf(x) + self._log_survival_function(x) - ops.log(self.scale)

    def _log_cdf(self, x: Tensor) -> Tensor:
        return -ops.softplus(-self._z(x))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return -ops.softplus(self._z(x))

    def _entropy(self) -> Tensor:
        return self._over_batch(2 + ops.log(self.scale))

    def _stddev(self) -> Tensor:
        return self._over_batch(self.scale * (math.pi / math.sqrt(3)))


class Poisson(Parametric):
    """The number of independent events, of which `rate` are expected."""

    _is_discrete = True
    _positive_parameters = ("rate",)
    rate: Tensor
    log_rate: Tensor

    def __init__(
        self,
        rate: TensorLike = None,
        log_rate: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Poisson",
    ) -> None:
        if (rate is None) == (log_rate is None):
            raise ValueError("Must specify exactly one of `rate` and `log_rate`.")
        if rate is None:
            super().__init__(validate_args, allow_nan_stats, name, log_rate=log_rate)
            self.rate = ops.exp(self.log_rate)
        else:
            super().__init__(validate_args, allow_nan_stats, name, rate=rate)
            self.log_rate = ops.log(self.rate)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return ops.random_poisson(self.rate, [n], self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        x = self._in_support(x, lambda count: (count >= 0) & ops.equal(count, ops.floor(count)))
        return x * self.log_rate - ops.lgamma(1 + x) - self.rate

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igammac(1 + x, self.rate)

    def _mean(self) -> Tensor:
        return ops.identity(self.rate)

    _variance = _mean

    def _mode(self) -> Tensor:
        return ops.floor(self.rate)
