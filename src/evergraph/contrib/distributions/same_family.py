"""Mixtures whose components are the last batch axis of one distribution."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import vector_size
from evergraph.contrib.distributions.scalars import Poisson
from evergraph.graph import Tensor, TensorLike, TensorShape, convert_to_tensor, name_scope
from evergraph.ops.distributions import NOT_REPARAMETERIZED, Categorical, Distribution, Normal
from evergraph.ops.distributions.parametric import second_seed


class MixtureSameFamily(Distribution):
    """A draw from the member of `components_distribution` that `mixture_distribution` picks."""

    def __init__(
        self,
        mixture_distribution: Categorical,
        components_distribution: Distribution,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        picker, parts = self.mixture_distribution, self.components_distribution = (
            mixture_distribution,
            components_distribution,
        )
        if not picker.dtype.is_integer or picker.event_shape.ndims:
            raise ValueError("`mixture_distribution` must have scalar events of an integer dtype.")
        batch = parts.batch_shape.with_rank_at_least(1)
        if picker.batch_shape.ndims and not picker.batch_shape.is_compatible_with(batch[:-1]):
            raise ValueError(
                f"`mixture_distribution.batch_shape` ({picker.batch_shape}) is not compatible with "
                f"`components_distribution.batch_shape` ({batch})"
            )
        if not picker.logits.shape.with_rank_at_least(1)[-1:].is_compatible_with(batch[-1:]):
            raise ValueError(
                f"The logits ({picker.logits.shape}) do not match the components' last axis ({batch})."
            )
        if parts.event_shape.ndims is None:
            raise ValueError("The components' event_shape must have a known rank.")
        self._event_rank: int = parts.event_shape.ndims
        parents = picker._graph_parents + parts._graph_parents
        super().__init__(
            parts.dtype, NOT_REPARAMETERIZED, validate_args, allow_nan_stats, None, parents, name
        )

    def _batch_shape(self) -> TensorShape:
        return self.components_distribution.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Tensor:
        return self.components_distribution.batch_shape_tensor()[:-1]

    def _event_shape(self) -> TensorShape:
        return self.components_distribution.event_shape

    def _event_shape_tensor(self) -> Tensor:
        return self.components_distribution.event_shape_tensor()

    def _for_each_component(self, events: Tensor) -> Tensor:
        return ops.expand_dims(events, -1 - self._event_rank)

    def _averaged(self, values: Tensor, weights: Tensor, rank: int) -> Tensor:
        return ops.reduce_sum(values * weights[(..., *[None] * rank)], -1 - rank)

    def _one_hot_picks(self, n: TensorLike, seed: int | None) -> Tensor:
        picker = self.mixture_distribution
        # One Categorical for a whole batch still picks anew for each member.
        shape = ops.concat([[n], self.batch_shape_tensor()], 0) if picker.batch_shape.ndims == 0 else n
        return ops.one_hot(picker.sample(shape, seed), vector_size(picker.logits), dtype=self.dtype)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        draws = self.components_distribution.sample(n, seed)
        return self._averaged(draws, self._one_hot_picks(n, second_seed(seed, "mixture")), self._event_rank)

    def _log_mixed(self, quantity: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        weights = ops.log_softmax(self.mixture_distribution.logits)
        return ops.reduce_logsumexp(quantity(self._for_each_component(x)) + weights, -1)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_mixed(self.components_distribution.log_prob, x)

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._log_mixed(self.components_distribution.log_cdf, x)

    def _mean(self) -> Tensor:
        return self._averaged(
            self.components_distribution.mean(), self.mixture_distribution.probs, self._event_rank
        )

    def _offsets(self) -> Tensor:
        return self.components_distribution.mean() - self._for_each_component(self._mean())

    def _variance(self) -> Tensor:
        spreads = self.components_distribution.variance() + ops.square(self._offsets())
        return self._averaged(spreads, self.mixture_distribution.probs, self._event_rank)

    def _covariance(self) -> Tensor:
        if self._event_rank != 1:
            raise NotImplementedError("covariance is not implemented for events that are no vectors")
        offsets = self._offsets()
        spreads = self.components_distribution.covariance() + offsets[..., None] * offsets[..., None, :]
        return self._averaged(spreads, self.mixture_distribution.probs, 2)


def quadrature_scheme_lognormal_gauss_hermite(
    loc: TensorLike,
    scale: TensorLike,
    quadrature_size: int,
    validate_args: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Gauss-Hermite points for the logarithm of a log-normal value, and their weights."""
    with name_scope(name, "quadrature_scheme_lognormal_gauss_hermite", [loc, scale]):
        normal = Normal(loc, scale, validate_args)
        points, weights = np.polynomial.hermite.hermgauss(quadrature_size)
        grid = normal.loc[..., None] + normal.scale[..., None] * (math.sqrt(2) * points)
        return grid, ops.constant(weights / weights.sum(), normal.dtype)


def quadrature_scheme_lognormal_quantiles(
    loc: TensorLike,
    scale: TensorLike,
    quadrature_size: int,
    validate_args: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The midpoints between evenly spaced quantiles of a log-normal value, and their equal weights."""
    with name_scope(name, "quadrature_scheme_lognormal_quantiles", [loc, scale]):
        normal = Normal(loc, scale, validate_args)
        levels = np.linspace(0, 1, quadrature_size + 3)[1:-1]
        edges = ops.exp(Normal(normal.loc[..., None], normal.scale[..., None]).quantile(levels.tolist()))
        return (edges[..., 1:] + edges[..., :-1]) / 2, ops.constant(
            1 / quadrature_size, normal.dtype, [quadrature_size]
        )


class PoissonLogNormalQuadratureCompound(MixtureSameFamily):
    """A Poisson distribution whose rate is log-normal, as a mixture over the points of a quadrature."""

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        quadrature_size: int = 8,
        quadrature_fn: Callable[..., tuple[Tensor, Tensor]] = quadrature_scheme_lognormal_quantiles,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "PoissonLogNormalQuadratureCompound",
    ) -> None:
        with name_scope(name, values=[loc, scale]) as scope:
            self.loc, self.quadrature_size = convert_to_tensor(loc, name="loc"), quadrature_size
            self.scale = convert_to_tensor(scale, self.loc.dtype.base_dtype, name="scale")
            grid, weights = quadrature_fn(self.loc, self.scale, quadrature_size, validate_args)
            self.distribution = Poisson(log_rate=grid, validate_args=validate_args)
            picker = Categorical(ops.log(weights))
        super().__init__(picker, self.distribution, validate_args, allow_nan_stats, scope)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        picks = self._one_hot_picks(n, second_seed(seed, "poisson_lognormal_quadrature_compound"))
        return ops.random_poisson(self._averaged(self.distribution.rate, picks, 0), [], self.dtype, seed)
