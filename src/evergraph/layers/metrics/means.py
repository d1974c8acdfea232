"""Metrics that are running means."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, control_dependencies, dtypes
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable
from evergraph.ops.weights_broadcast import (
    aligned,
    aligned_weights,
    broadcast_weights,
    remove_squeezable_dimensions,
)
from evergraph.variables import Variable, variable_scope


def _totals(shape: Any, suffix: str = "") -> tuple[Variable, Variable]:
    total, count = (metric_variable(shape, dtypes.float32, name=name + suffix) for name in ("total", "count"))
    return total, count


def _running_mean(total: Variable, count: Variable, amount: Tensor, share: Tensor, batch: Tensor) -> Metric:
    new_total = ops.assign_add(total, amount)
    # A batch that fails to compute must not be counted.
    with control_dependencies([batch]):
        new_count = ops.assign_add(count, share)
    value = across_replicas(lambda: ops.div_no_nan(total, ops.maximum(count, 0), name="value"))
    return value, ops.div_no_nan(new_total, ops.maximum(new_count, 0), name="update_op")


def _amounts_and_shares(values: Tensor, weights: TensorLike) -> tuple[Tensor, Tensor]:
    shares = broadcast_weights(ops.cast(aligned_weights(weights, values), dtypes.float32), values)
    return ops.multiply(values, shares), shares


def mean(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The weighted mean of all elements seen so far, and 0 before the first."""
    with variable_scope(name, "mean", [values, weights]):
        amounts, totals = ops.cast(values, dtypes.float32), _totals([])
        if weights is None:
            share = ops.cast(ops.size(amounts), dtypes.float32)
        else:
            amounts, shares = _amounts_and_shares(amounts, weights)
            share = ops.reduce_sum(shares)
        result = _running_mean(*totals, ops.reduce_sum(amounts), share, batch=amounts)
        return collected(*result, metrics_collections, updates_collections)


def mean_tensor(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The weighted mean of each element on its own."""
    with variable_scope(name, "mean", [values, weights]):
        amounts = ops.cast(values, dtypes.float32)
        totals, shares = _totals(amounts.shape, "_tensor"), ops.ones_like(amounts)
        if weights is not None:
            amounts, factors = _amounts_and_shares(amounts, weights)
            shares = ops.multiply(shares, factors)
        result = _running_mean(*totals, amounts, shares, batch=amounts)
        return collected(*result, metrics_collections, updates_collections)


def _mean_of(default_name: str, score: Callable[[Tensor, Tensor], Tensor], doc: str) -> Callable[..., Metric]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        labels, predictions, weights = aligned(labels, predictions, weights)
        return mean(
            score(labels, predictions),
            weights,
            metrics_collections,
            updates_collections,
            name or default_name,
        )

    metric.__name__, metric.__doc__ = default_name, doc
    return metric


accuracy = _mean_of(
    "accuracy",
    lambda y, p: ops.cast(ops.equal(ops.cast(p, y.dtype), y), dtypes.float32),
    "How often predictions equal labels.",
)
mean_absolute_error = _mean_of("mean_absolute_error", lambda y, p: ops.abs(p - y), "The mean of |error|.")
mean_squared_error = _mean_of(
    "mean_squared_error", lambda y, p: ops.squared_difference(y, p), "The mean of error²."
)


def root_mean_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    value, update = mean_squared_error(labels, predictions, weights, name=name or "root_mean_squared_error")
    root = across_replicas(lambda: ops.sqrt(value))
    return collected(root, ops.sqrt(update), metrics_collections, updates_collections)


def mean_cosine_distance(
    labels: TensorLike,
    predictions: TensorLike,
    dim: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """One minus the mean dot product along `dim`. Both arguments must be normalized already."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    cosines = ops.reduce_sum(predictions * labels, [dim], keepdims=True)
    cosine, new_cosine = mean(cosines, weights, name=name or "mean_cosine_distance")
    value, update = across_replicas(lambda: ops.subtract(1.0, cosine)), ops.subtract(1.0, new_cosine)
    return collected(value, update, metrics_collections, updates_collections)


def mean_relative_error(
    labels: TensorLike,
    predictions: TensorLike,
    normalizer: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The mean of |error| / `normalizer`, counting 0 where that is 0."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    predictions, normalizer = remove_squeezable_dimensions(predictions, normalizer)
    predictions.shape.assert_is_compatible_with(normalizer.shape)
    errors = ops.where(
        ops.equal(normalizer, 0.0), ops.zeros_like(labels), ops.div(ops.abs(labels - predictions), normalizer)
    )
    return mean(errors, weights, metrics_collections, updates_collections, name or "mean_relative_error")


def percentage_below(
    values: TensorLike,
    threshold: Any,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The fraction of values under `threshold`."""
    below = ops.less(values, threshold)
    return mean(
        below, weights, metrics_collections, updates_collections, name or "percentage_below_threshold"
    )
