"""Distributions that round, reshape or iterate another one."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.contrib.distributions.transformed import rank_of
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    dtypes,
    static_dims,
    static_value,
)
from evergraph.ops.distributions import Distribution
from evergraph.ops.distributions.distribution import checked
from evergraph.ops.distributions.parametric import second_seed


class _Wrapper(Distribution):
    def __init__(self, inner: Distribution, validate: bool, allow_nan: bool, name: str) -> None:
        self._inner = inner
        super().__init__(
            inner.dtype, inner.reparameterization_type, validate, allow_nan, None, inner._graph_parents, name
        )

    def _batch_shape(self) -> TensorShape:
        return self._inner.batch_shape

    def _batch_shape_tensor(self) -> Tensor:
        return self._inner.batch_shape_tensor()

    def _event_shape(self) -> TensorShape:
        return self._inner.event_shape

    def _event_shape_tensor(self) -> Tensor:
        return self._inner.event_shape_tensor()


class QuantizedDistribution(_Wrapper):
    """A draw from `distribution`, rounded up and clipped to `low` and `high`."""

    def __init__(
        self,
        distribution: Distribution,
        low: TensorLike = None,
        high: TensorLike = None,
        validate_args: bool = False,
        name: str = "QuantizedDistribution",
    ) -> None:
        super().__init__(distribution, validate_args, distribution.allow_nan_stats, name)
        self.distribution = distribution
        self.low, self.high = (
            None if each is None else self._whole(convert_to_tensor(each, self.dtype)) for each in (low, high)
        )
        if validate_args and self.low is not None and self.high is not None:
            self.low = checked(self.low, self.low < self.high, "low must be strictly less than high:")

    def _whole(self, y: Tensor) -> Tensor:
        return (
            checked(y, ops.equal(y, ops.floor(y)), "The value has non-integer components:")
            if self.validate_args
            else y
        )

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        y = ops.ceil(self.distribution.sample(n, seed))
        y = y if self.low is None else ops.maximum(y, self.low)
        return y if self.high is None else ops.minimum(y, self.high)

    def _clipped(
        self, quantity: Callable[[Tensor], Tensor], step: Tensor, below: float, above: float
    ) -> Tensor:
        value = quantity(step)
        if self.low is not None:
            value = ops.where_v2(step < self.low, ops.constant(below, self.dtype), value)
        if self.high is not None:
            value = ops.where_v2(step >= self.high, ops.constant(above, self.dtype), value)
        return value

    def _cdf(self, y: Tensor) -> Tensor:
        return self._clipped(self.distribution.cdf, ops.floor(y), 0, 1)

    def _log_cdf(self, y: Tensor) -> Tensor:
        return self._clipped(self.distribution.log_cdf, ops.floor(y), -math.inf, 0)

    def _survival_function(self, y: Tensor) -> Tensor:
        return self._clipped(self.distribution.survival_function, ops.ceil(y), 1, 0)

    def _log_survival_function(self, y: Tensor) -> Tensor:
        return self._clipped(self.distribution.log_survival_function, ops.ceil(y), 0, -math.inf)

    def _log_prob(self, y: Tensor) -> Tensor:
        y = self._whole(y)
        up_to, beyond = self._log_cdf(y), self._log_survival_function(y)
        # The difference is taken in the nearer tail, where it does not cancel.
        is_upper = beyond < up_to
        larger = ops.where_v2(is_upper, self._log_survival_function(y - 1), up_to)
        smaller = ops.where_v2(is_upper, beyond, self._log_cdf(y - 1))
        return larger + ops.log1p(-ops.exp(smaller - larger))

    def _prob(self, y: Tensor) -> Tensor:
        y = self._whole(y)
        up_to, beyond = self._cdf(y), self._survival_function(y)
        return ops.where_v2(beyond < up_to, self._survival_function(y - 1) - beyond, up_to - self._cdf(y - 1))


class BatchReshape(_Wrapper):
    """`distribution` with its batch in another shape, in which one size may be -1."""

    def __init__(
        self,
        distribution: Distribution,
        batch_shape: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(
            distribution, validate_args, allow_nan_stats, name or "BatchReshape" + distribution.name
        )
        self.distribution = distribution
        wanted = convert_to_tensor(batch_shape, dtypes.int32)
        if wanted.rank not in (1, None):
            raise ValueError(f"`batch_shape` must be a vector, got {wanted}")
        known = static_value(wanted)
        if known is not None and distribution.batch_shape.is_fully_defined():
            self._batch = ops.constant(
                np.empty(distribution.batch_shape.num_elements() or 0, []).reshape(known).shape, dtypes.int32
            )
        else:
            self._batch = ops.shape(
                ops.reshape(ops.zeros(distribution.batch_shape_tensor(), dtypes.bool), wanted)
            )

    def _batch_shape(self) -> TensorShape:
        return TensorShape(static_dims(self._batch))

    def _batch_shape_tensor(self) -> Tensor:
        return self._batch

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        shape = ops.concat([[n], self._batch, self.event_shape_tensor()], 0)
        return ops.reshape(self.distribution.sample(n, seed), shape)

    def _compute(self, quantity: str, *args: Any, **conditions: Any) -> Tensor:
        if hasattr(self, f"_{quantity}"):
            return super()._compute(quantity, *args, **conditions)
        event, inner = self.event_shape_tensor(), getattr(self.distribution, quantity)
        if not args:
            tail = {"entropy": [], "covariance": [event, event]}.get(quantity, [event])
            return ops.reshape(inner(), ops.concat([self._batch, *tail], 0))
        x = args[0] + ops.zeros(ops.concat([self._batch, event], 0), args[0].dtype)
        own = rank_of(self.batch_shape, self.batch_shape_tensor) + rank_of(
            self.event_shape, self.event_shape_tensor
        )
        samples = ops.shape(x)[: (ops.rank(x) if x.rank is None else x.rank) - own]
        x = ops.reshape(x, ops.concat([samples, self.distribution.batch_shape_tensor(), event], 0))
        return ops.reshape(inner(x), ops.concat([samples, self._batch], 0))


class Autoregressive(_Wrapper):
    """The distribution that `distribution_fn` makes of its own sample. Elements depend on earlier ones."""

    def __init__(
        self,
        distribution_fn: Callable[..., Distribution],
        sample0: TensorLike = None,
        num_steps: int | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Autoregressive",
    ) -> None:
        self.distribution_fn, self.sample0 = distribution_fn, sample0
        self.distribution0 = distribution_fn() if sample0 is None else distribution_fn(sample0)
        steps = self.distribution0.event_shape.num_elements() if num_steps is None else num_steps
        if steps is None or steps < 1:
            raise ValueError(
                f"num_steps ({steps}) must be at least 1. Give it where the event's size is unknown."
            )
        self.num_steps = steps
        super().__init__(self.distribution0, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        # Every step must draw the same noise, so there is always a seed.
        seed = (
            second_seed(int(np.random.randint(2**32 - 1, dtype=np.int64)), "autoregressive")
            if seed is None
            else seed
        )
        samples = self.distribution0.sample(n, seed)
        for _ in range(self.num_steps):
            samples = self.distribution_fn(samples).sample(seed=seed)
        return samples

    def _log_prob(self, x: Tensor) -> Tensor:
        return self.distribution_fn(x).log_prob(x)
