"""Distributions with all their mass at one point."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, convert_to_tensor, dtypes, name_scope
from evergraph.ops.distributions import NOT_REPARAMETERIZED, Distribution
from evergraph.ops.distributions.distribution import checked


class _Point(Distribution):
    def __init__(
        self,
        loc: TensorLike,
        atol: TensorLike,
        rtol: TensorLike,
        event_rank: int,
        validate: bool,
        allow_nan: bool,
        name: str,
    ) -> None:
        with name_scope(name, values=[loc, atol, rtol]) as scope:
            self.loc, self._event_rank = convert_to_tensor(loc, name="loc"), event_rank
            if event_rank and self.loc.rank == 0:
                raise ValueError("Argument loc must be at least rank 1.")
            dtype = self.loc.dtype.base_dtype
            tolerances = [convert_to_tensor(0 if each is None else each, dtype) for each in (atol, rtol)]
            self.atol, self.rtol = (
                checked(each, each >= 0, "A tolerance must be non-negative:") if validate else each
                for each in tolerances
            )
        super().__init__(dtype, NOT_REPARAMETERIZED, validate, allow_nan, None, [self.loc], scope)

    @property
    def _slack(self) -> Tensor:
        return self.atol + self.rtol * ops.abs(self.loc)

    def _batch_shape(self) -> TensorShape:
        return self.loc.shape[:-1] if self._event_rank else self.loc.shape

    def _event_shape(self) -> TensorShape:
        return self.loc.shape.with_rank_at_least(1)[-1:] if self._event_rank else TensorShape([])

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self.loc)[: -self._event_rank or None]

    def _event_shape_tensor(self) -> Tensor:
        return ops.shape(self.loc)[-1:]

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return ops.tile(self.loc[None], ops.concat([[n], ops.ones([ops.rank(self.loc)], dtypes.int32)], 0))

    def _prob(self, x: Tensor) -> Tensor:
        near = ops.abs(x - self.loc) <= self._slack
        return ops.cast(ops.reduce_all(near, -1) if self._event_rank else near, self.dtype)

    def _entropy(self) -> Tensor:
        return ops.zeros(self.batch_shape_tensor(), self.dtype)

    def _mean(self) -> Tensor:
        return ops.identity(self.loc)

    _mode = _mean

    def _variance(self) -> Tensor:
        return ops.zeros_like(self.loc)


class Deterministic(_Point):
    """Always `loc`. What lies within `atol + rtol * |loc|` of it counts as equal."""

    def __init__(
        self,
        loc: TensorLike,
        atol: TensorLike = None,
        rtol: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Deterministic",
    ) -> None:
        super().__init__(loc, atol, rtol, 0, validate_args, allow_nan_stats, name)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.cast(x >= self.loc - self._slack, self.dtype)


class VectorDeterministic(_Point):
    """Like `Deterministic`, with the last axis as the event."""

    def __init__(
        self,
        loc: TensorLike,
        atol: TensorLike = None,
        rtol: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorDeterministic",
    ) -> None:
        super().__init__(loc, atol, rtol, 1, validate_args, allow_nan_stats, name)
