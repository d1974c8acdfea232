"""Distributions of the number of successes or failures in repeated trials."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.distributions.discrete import _Chances, _one_of
from evergraph.ops.distributions.parametric import second_seed


class _Trials(_Chances):
    def _count(self, x: Tensor) -> Tensor:
        return self._in_support(x, lambda count: (count >= 0) & ops.equal(count, ops.floor(count)))

    def _log_chance(self, successes: TensorLike, failures: TensorLike) -> Tensor:
        """That of one sequence of trials. A certain outcome that is not asked for counts as nothing."""
        of_success, of_failure = ops.log_sigmoid(self.logits), ops.log_sigmoid(-self.logits)
        return ops.multiply_no_nan(of_success, successes) + ops.multiply_no_nan(of_failure, failures)

    def _beta_cdf(self, a: Tensor, b: Tensor) -> Tensor:
        failure = ops.sigmoid(-self.logits)
        zeros = ops.zeros_like(a + b + failure)
        return ops.betainc(a + zeros, b + zeros, failure + zeros)


class Binomial(_Trials):
    """The number of successes in `total_count` trials. As in 1.15, it cannot be sampled."""

    total_count: Tensor

    def __init__(
        self,
        total_count: TensorLike,
        logits: TensorLike = None,
        probs: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Binomial",
    ) -> None:
        super().__init__(
            validate_args, allow_nan_stats, name, total_count=total_count, **_one_of(logits, probs)
        )
        self._complete()

    def _successes(self, k: Tensor) -> Tensor:
        return self._in_support(self._count(k), lambda count: count <= self.total_count)

    def _log_prob(self, k: Tensor) -> Tensor:
        k, n = self._successes(k), self.total_count
        return self._log_chance(k, n - k) + ops.lgamma(n + 1) - ops.lgamma(k + 1) - ops.lgamma(n - k + 1)

    def _cdf(self, k: Tensor) -> Tensor:
        failures, one = self.total_count - self._successes(k), ops.ones([], self.dtype)
        is_all = ops.equal(failures, 0)
        return ops.where_v2(is_all, one, self._beta_cdf(ops.where_v2(is_all, one, failures), k + 1))

    def _mean(self) -> Tensor:
        return self.total_count * self.probs

    def _variance(self) -> Tensor:
        return self._mean() * (1 - self.probs)

    def _mode(self) -> Tensor:
        return ops.floor((self.total_count + 1) * self.probs)


class NegativeBinomial(_Trials):
    """The number of successes before `total_count` failures."""

    _positive_parameters = ("total_count",)
    total_count: Tensor

    def __init__(
        self,
        total_count: TensorLike,
        logits: TensorLike = None,
        probs: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NegativeBinomial",
    ) -> None:
        super().__init__(
            validate_args, allow_nan_stats, name, total_count=total_count, **_one_of(logits, probs)
        )
        self._complete()

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        rate = ops.random_gamma([n], self.total_count, ops.exp(-self.logits), self.dtype, seed)
        return ops.random_poisson(rate, [], self.dtype, second_seed(seed, "negative_binom"))

    def _log_prob(self, k: Tensor) -> Tensor:
        k, r = self._count(k), self.total_count
        return self._log_chance(k, r) + ops.lgamma(k + r) - ops.lgamma(k + 1) - ops.lgamma(r)

    def _cdf(self, k: Tensor) -> Tensor:
        return self._beta_cdf(self.total_count, self._count(k) + 1)

    def _mean(self) -> Tensor:
        return self.total_count * ops.exp(self.logits)

    def _variance(self) -> Tensor:
        return self._mean() / ops.sigmoid(-self.logits)

    def _mode(self) -> Tensor:
        return ops.floor(ops.relu(self.total_count - 1) * ops.exp(self.logits))


class Geometric(_Trials):
    """The number of failures before the first success."""

    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Geometric",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, **_one_of(logits, probs))
        self._complete()

    def _failures(self, k: Tensor) -> Tensor:
        return self._count(k) if self.validate_args else ops.floor(k)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        units = ops.random_uniform(
            self._draws_shape(n), np.finfo(self.dtype.numpy).tiny, 1.0, self.dtype, seed
        )
        return ops.floor(ops.log(units) / ops.log1p(-self.probs))

    def _log_prob(self, k: Tensor) -> Tensor:
        return self._log_chance(ops.ones_like(k), self._failures(k))

    def _cdf(self, k: Tensor) -> Tensor:
        return -ops.expm1(self._log_chance(ops.zeros_like(k), ops.relu(self._failures(k) + 1)))

    def _entropy(self) -> Tensor:
        return -self._log_chance(ops.ones_like(self.probs), self._mean())

    def _mean(self) -> Tensor:
        return ops.exp(-self.logits)

    def _variance(self) -> Tensor:
        return self._mean() / self.probs

    def _mode(self) -> Tensor:
        return ops.zeros(self.batch_shape_tensor(), self.dtype)
