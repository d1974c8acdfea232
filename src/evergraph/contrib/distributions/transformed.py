"""The distribution of a bijector's results."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from evergraph import ops
from evergraph.contrib.distributions.bijectors.bijector import Bijector, Rank, last_axes
from evergraph.contrib.distributions.bijectors.elementwise import Identity
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_dims,
    static_value,
)
from evergraph.ops.distributions import Distribution
from evergraph.ops.distributions.distribution import checked

Conditions = Mapping[str, Any] | None


def rank_of(static: TensorShape, dynamic: Callable[[], Tensor]) -> Rank:
    """The number of axes of a batch or event shape."""
    return ops.size(dynamic()) if static.ndims is None else static.ndims


def rotated(x: Tensor, count: Rank) -> Tensor:
    """`x` with its first `count` axes moved to the end, or for a negative count its last to the front."""
    if isinstance(count, int) and x.rank is not None:
        axes = list(range(x.rank))
        return ops.transpose(x, axes[count:] + axes[:count]) if count else x
    return ops.transpose(x, ops.roll(ops.range(ops.rank(x)), -count, 0))


def _override(
    shape: TensorLike, own: TensorShape, is_scalar: Callable[[], Tensor], validate: bool
) -> Tensor | None:
    if shape is None:
        return None
    if isinstance(shape, TensorShape):
        shape = shape.as_list()
    tensor = convert_to_tensor(shape, dtypes.int32)
    if tensor.rank not in (1, None):
        raise ValueError(f"shape override must be a vector, got {tensor}")
    if tensor.dims == (0,):
        return None
    if (known := static_value(tensor)) is not None and (known <= 0).any():
        raise ValueError(f"shape override must have positive elements, got {known}")
    complaint = "base distribution not scalar"
    if own.ndims and tensor.shape.is_fully_defined():
        raise ValueError(f"{complaint}: it has the shape {own}")
    if validate and own.ndims != 0:
        return checked(tensor, is_scalar() | ops.equal(ops.size(tensor), 0), complaint)
    return tensor


class TransformedDistribution(Distribution):
    """`bijector.forward` of draws from `distribution`.

    `batch_shape` and `event_shape` make that many independent copies, where the distribution's own is scalar.
    """

    def __init__(
        self,
        distribution: Distribution,
        bijector: Bijector | None = None,
        batch_shape: TensorLike = None,
        event_shape: TensorLike = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        name = name or ("" if bijector is None else bijector.name) + distribution.name
        self._distribution, self._bijector = distribution, bijector or Identity(validate_args)
        with name_scope(name, values=[batch_shape, event_shape]) as scope:
            self._copies = _override(
                batch_shape, distribution.batch_shape, distribution.is_scalar_batch, validate_args
            )
            self._elements = _override(
                event_shape, distribution.event_shape, distribution.is_scalar_event, validate_args
            )
        super().__init__(
            distribution.dtype,
            distribution.reparameterization_type,
            validate_args,
            distribution.allow_nan_stats,
            graph_parents=distribution._graph_parents + self.bijector.graph_parents,
            name=scope,
        )

    @property
    def distribution(self) -> Distribution:
        return self._distribution

    @property
    def bijector(self) -> Bijector:
        return self._bijector

    def _batch_shape(self) -> TensorShape:
        return (
            self.distribution.batch_shape if self._copies is None else TensorShape(static_dims(self._copies))
        )

    def _batch_shape_tensor(self) -> Tensor:
        return self.distribution.batch_shape_tensor() if self._copies is None else self._copies

    def _base_event_shape(self) -> TensorShape:
        return (
            self.distribution.event_shape
            if self._elements is None
            else TensorShape(static_dims(self._elements))
        )

    def _base_event_shape_tensor(self) -> Tensor:
        return self.distribution.event_shape_tensor() if self._elements is None else self._elements

    def _event_shape(self) -> TensorShape:
        return self.bijector.forward_event_shape(self._base_event_shape())

    def _event_shape_tensor(self) -> Tensor:
        return self.bijector.forward_event_shape_tensor(self._base_event_shape_tensor())

    @property
    def _events_lead(self) -> bool:
        """Whether the base has a batch of its own, so that the copies that make an event stand before it."""
        return (
            self._elements is not None and self._copies is None and self.distribution.batch_shape.ndims != 0
        )

    def _base_event_rank(self) -> Rank:
        return rank_of(self._base_event_shape(), self._base_event_shape_tensor)

    def _sample(  # type: ignore[override]
        self,
        shape: Tensor,
        seed: int | None,
        bijector_kwargs: Conditions = None,
        distribution_kwargs: Conditions = None,
    ) -> Tensor:
        # The bijector comes after the last reshape, so that its cache knows the result.
        added = [each for each in (self._copies, self._elements) if each is not None]
        whole = ops.concat([*added, shape] if self._events_lead else [shape, *added], 0)
        x = self.distribution.sample(whole, seed, **(distribution_kwargs or {}))
        if self._events_lead:
            x = rotated(x, self._base_event_rank())
        x.set_shape(TensorShape(static_dims(shape)) + self.batch_shape + self._base_event_shape())
        return self.bijector.forward(x, **(bijector_kwargs or {}))

    def _base_log_prob(self, x: Tensor, conditions: Mapping[str, Any]) -> Tensor:
        if self._elements is None:
            return self.distribution.log_prob(x, **conditions)
        rank = self._base_event_rank()
        if not self._events_lead:
            return ops.reduce_sum(self.distribution.log_prob(x, **conditions), last_axes(rank))
        x += ops.zeros(ops.concat([self.batch_shape_tensor(), ops.ones([rank], dtypes.int32)], 0), x.dtype)
        each = self.distribution.log_prob(rotated(x, -rank), **conditions)
        return ops.reduce_sum(rotated(each, rank), last_axes(rank))

    def _log_prob(
        self, y: Tensor, bijector_kwargs: Conditions = None, distribution_kwargs: Conditions = None
    ) -> Tensor:
        rank = rank_of(self.event_shape, self.event_shape_tensor)
        x = self.bijector.inverse(y, **(bijector_kwargs or {}))
        log_det = self.bijector.inverse_log_det_jacobian(y, rank, **(bijector_kwargs or {}))

        def density(x: Tensor, log_det: Tensor) -> Tensor:
            base = self._base_log_prob(x, distribution_kwargs or {})
            return base + ops.cast(log_det, base.dtype)

        if self.bijector._is_injective:
            return density(x, log_det)
        return ops.reduce_logsumexp(ops.stack(list(map(density, x, log_det))), 0)

    def _require_order(self, quantity: str) -> None:
        if self._elements is not None:
            raise NotImplementedError(f"{quantity} is not implemented when overriding event_shape")
        if not self.bijector._is_injective:
            raise NotImplementedError(f"{quantity} is not implemented when bijector is not injective.")

    def _of_base(
        self,
        quantity: str,
        y: Tensor,
        bijector_kwargs: Conditions = None,
        distribution_kwargs: Conditions = None,
    ) -> Tensor:
        self._require_order(quantity)
        x = self.bijector.inverse(y, **(bijector_kwargs or {}))
        return getattr(self.distribution, quantity)(x, **(distribution_kwargs or {}))

    def _cdf(self, y: Tensor, **conditions: Conditions) -> Tensor:
        return self._of_base("cdf", y, **conditions)

    def _log_cdf(self, y: Tensor, **conditions: Conditions) -> Tensor:
        return self._of_base("log_cdf", y, **conditions)

    def _survival_function(self, y: Tensor, **conditions: Conditions) -> Tensor:
        return self._of_base("survival_function", y, **conditions)

    def _log_survival_function(self, y: Tensor, **conditions: Conditions) -> Tensor:
        return self._of_base("log_survival_function", y, **conditions)

    def _quantile(
        self, p: Tensor, bijector_kwargs: Conditions = None, distribution_kwargs: Conditions = None
    ) -> Tensor:
        self._require_order("quantile")
        x = self.distribution.quantile(p, **(distribution_kwargs or {}))
        return self.bijector.forward(x, **(bijector_kwargs or {}))

    def _entropy(self) -> Tensor:
        if not self.bijector.is_constant_jacobian or not self.bijector._is_injective:
            raise NotImplementedError(
                "entropy is not implemented: the bijector must be injective, with a constant Jacobian"
            )
        entropy = self.distribution.entropy()
        if self._elements is not None:
            entropy *= ops.cast(ops.reduce_prod(self._elements), entropy.dtype)
        anywhere = ops.zeros(
            ops.concat([self.batch_shape_tensor(), self.event_shape_tensor()], 0), self.dtype
        )
        rank = rank_of(self.event_shape, self.event_shape_tensor)
        entropy -= self.bijector.inverse_log_det_jacobian(anywhere, rank)
        entropy += ops.zeros(self.batch_shape_tensor(), entropy.dtype)
        entropy.set_shape(self.batch_shape)
        return entropy


class ConditionalDistribution(Distribution):
    """A distribution whose private methods take the keywords that the public ones are given."""


class ConditionalTransformedDistribution(ConditionalDistribution, TransformedDistribution):
    """A TransformedDistribution whose methods take `bijector_kwargs` and `distribution_kwargs`."""
