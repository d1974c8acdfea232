"""Distributions made of other distributions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, convert_to_tensor, dtypes, static_value
from evergraph.ops.distributions import NOT_REPARAMETERIZED, Categorical, Distribution, kl_divergence
from evergraph.ops.distributions.parametric import divergence_within, second_seed


class Independent(Distribution):
    """Treats the last batch axes of `distribution`, by default all but the first, as part of the event."""

    def __init__(
        self,
        distribution: Distribution,
        reinterpreted_batch_ndims: TensorLike = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        rank = distribution.batch_shape.ndims
        if reinterpreted_batch_ndims is None:
            count = None if rank is None else max(0, rank - 1)
        else:
            count = static_value(convert_to_tensor(reinterpreted_batch_ndims))
        if count is None:
            raise NotImplementedError("Independent needs a reinterpreted_batch_ndims that is a constant.")
        if rank is not None and count > rank:
            raise ValueError(
                f"reinterpreted_batch_ndims({count}) cannot exceed distribution.batch_ndims({rank})"
            )
        self.distribution, self.reinterpreted_batch_ndims = distribution, int(count)
        super().__init__(
            distribution.dtype,
            distribution.reparameterization_type,
            validate_args,
            distribution.allow_nan_stats,
            graph_parents=distribution._graph_parents,
            name=name or "Independent" + distribution.name.rstrip("/"),
        )

    def _split(self, batch: Any) -> tuple[Any, Any]:
        count = self.reinterpreted_batch_ndims
        return (batch[:-count], batch[-count:]) if count else (batch, batch[:0])

    def _batch_shape(self) -> Any:
        batch = self.distribution.batch_shape
        return None if batch.ndims is None else self._split(batch)[0]

    def _event_shape(self) -> Any:
        batch = self.distribution.batch_shape
        return (
            None if batch.ndims is None else self._split(batch)[1].concatenate(self.distribution.event_shape)
        )

    def _batch_shape_tensor(self) -> Tensor:
        return self._split(self.distribution.batch_shape_tensor())[0]

    def _event_shape_tensor(self) -> Tensor:
        moved = self._split(self.distribution.batch_shape_tensor())[1]
        return ops.concat([moved, self.distribution.event_shape_tensor()], 0)

    def _summed(self, value: Tensor) -> Tensor:
        return ops.reduce_sum(value, list(range(-self.reinterpreted_batch_ndims, 0)))

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return self.distribution.sample(n, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._summed(self.distribution.log_prob(x))

    def _entropy(self) -> Tensor:
        return self._summed(self.distribution.entropy())

    def _mean(self) -> Tensor:
        return self.distribution.mean()

    def _mode(self) -> Tensor:
        return self.distribution.mode()

    def _variance(self) -> Tensor:
        return self.distribution.variance()


@divergence_within(Independent)
def _independent_divergence(a: Independent, b: Independent) -> Tensor:
    if not a.event_shape.is_compatible_with(b.event_shape):
        raise ValueError(f"Event shapes do not match: {a.event_shape} and {b.event_shape}.")
    return a._summed(kl_divergence(a.distribution, b.distribution))


class Mixture(Distribution):
    """A draw from the one of `components` that the Categorical `cat` picks."""

    def __init__(
        self,
        cat: Categorical,
        components: Sequence[Distribution],
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        use_static_graph: bool = False,
        name: str = "Mixture",
    ) -> None:
        if not isinstance(cat, Categorical):
            raise TypeError(f"cat must be a Categorical distribution, but saw: {cat}")
        if not components:
            raise ValueError("components must be a non-empty list or tuple")
        if not all(
            isinstance(each, Distribution) and each.dtype == components[0].dtype for each in components
        ):
            raise TypeError(f"All components must be Distributions and have the same dtype: {components}")
        classes = (cat.logits.dims or (None,))[-1]
        if classes != len(components):
            raise ValueError(f"cat.num_classes != len(components): {classes} vs. {len(components)}")
        self._batch, self._event = cat.batch_shape, TensorShape(None)
        for each in components:
            self._batch = self._batch.merge_with(each.batch_shape)
            self._event = self._event.merge_with(each.event_shape)
        if self._event.ndims is None:
            raise ValueError("The components' event_shape must have a known rank.")
        self.cat, self.components, self.num_components = cat, list(components), classes
        self._use_static_graph = use_static_graph
        super().__init__(components[0].dtype, NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _batch_shape(self) -> TensorShape:
        return self._batch

    def _event_shape(self) -> TensorShape:
        return self._event

    def _batch_shape_tensor(self) -> Tensor:
        return self.cat.batch_shape_tensor()

    def _event_shape_tensor(self) -> Tensor:
        return self.components[0].event_shape_tensor()

    def _weighted(self, events: list[Tensor], weights: Tensor) -> Tensor:
        for _ in self._event:
            weights = weights[..., None, :]
        return ops.reduce_sum(ops.stack(events, -1) * weights, -1)

    def _log_mixed(self, logs: list[Tensor]) -> Tensor:
        return ops.reduce_logsumexp(ops.stack(logs, -1) + ops.log_softmax(self.cat.logits), -1)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        picks, draws = self.cat.sample(n, seed), []
        chosen = ops.one_hot(ops.reshape(picks, [-1]), self.num_components, dtype=dtypes.int32)
        counts = ops.reduce_sum(chosen, 0)
        for index, each in enumerate(self.components):
            seed = second_seed(seed, "mixture")
            draws.append(each.sample(n if self._use_static_graph else counts[index], seed))
        if self._use_static_graph:
            return self._weighted(draws, ops.one_hot(picks, self.num_components, dtype=self.dtype))
        # For 1.15's seeded numbers: each pick takes its component's next draw, of which it keeps one member.
        places = ops.cumsum(chosen, 0, exclusive=True) + ops.cumsum(counts, exclusive=True)
        members, event = ops.reduce_prod(self.batch_shape_tensor()), self.event_shape_tensor()
        rows = ops.reduce_sum(chosen * places, 1) * members + ops.range(ops.size(picks)) % members
        pool = ops.reshape(ops.concat(draws, 0), ops.concat([[ops.size(picks) * members], event], 0))
        samples = ops.gather(pool, ops.reshape(rows, ops.shape(picks)))
        samples.set_shape(picks.shape.concatenate(self._event))
        return samples

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_mixed([each.log_prob(x) for each in self.components])

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._log_mixed([each.log_cdf(x) for each in self.components])

    def _mean(self) -> Tensor:
        return self._weighted([each.mean() for each in self.components], self.cat.probs)

    def _variance(self) -> Tensor:
        mean = self._mean()
        spreads = [each.variance() + ops.square(each.mean() - mean) for each in self.components]
        return self._weighted(spreads, self.cat.probs)

    def entropy_lower_bound(self, name: str = "entropy_lower_bound") -> Tensor:
        """The components' mean entropy."""
        with self._name_scope(name):
            entropies = ops.stack([each.entropy() for each in self.components], -1)
            return ops.reduce_sum(entropies * self.cat.probs, -1)
