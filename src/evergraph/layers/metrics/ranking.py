"""Metrics of the k best-scored classes, where an example may have several labels."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    convert_to_tensor_or_sparse_tensor,
    dtypes,
    name_scope,
)
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable
from evergraph.ops.math.reductions import reduced_shape
from evergraph.ops.sparse.sets import set_difference, set_intersection, set_size
from evergraph.ops.weights_broadcast import assert_broadcastable, broadcast_weights

Labels = Tensor | SparseTensor


def _label_sets(labels: Any, predicted: Tensor) -> Labels:
    """One label for each example may come without an axis of its own."""
    labels = ops.cast(convert_to_tensor_or_sparse_tensor(labels), dtypes.int64)
    if isinstance(labels, SparseTensor):
        return ops.cond(
            ops.equal(ops.rank(predicted), ops.size(labels.dense_shape) + 1),
            lambda: ops.sparse.reshape(labels, ops.concat([labels.dense_shape, [1]], 0)),
            lambda: labels,
        )
    if labels.rank is None or predicted.rank is None:
        lacks_axis = ops.equal(ops.rank(predicted), ops.rank(labels) + 1)
        return ops.cond(lacks_axis, lambda: ops.expand_dims(labels, -1), lambda: labels)
    if predicted.rank - labels.rank not in (0, 1):
        raise ValueError(f"Unexpected labels shape {labels.shape} for predictions shape {predicted.shape}.")
    return labels if labels.rank == predicted.rank else ops.expand_dims(labels, -1)


def _only(sets: Labels, class_id: int | None) -> Labels:
    if class_id is None:
        return sets
    if isinstance(sets, SparseTensor):
        return ops.sparse.retain(sets, ops.equal(sets.values, class_id))
    shape = ops.shape(sets, out_type=dtypes.int64)
    column = ops.fill(
        reduced_shape(shape, ops.reshape(ops.size(shape) - 1, [1])), ops.cast(class_id, dtypes.int64)
    )
    kept = set_intersection(column, sets)
    return SparseTensor(kept.indices, kept.values, shape)


def _sizes(sets: SparseTensor) -> Tensor:
    return ops.cast(set_size(sets), dtypes.float64)


def _named(kind: str, k: int | None, class_id: int | None = None) -> str:
    return f"{kind}_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _accumulated(amounts: Tensor, weights: TensorLike, name: str) -> tuple[Any, Tensor]:
    if weights is not None:
        with control_dependencies([assert_broadcastable(weights, amounts)]):
            amounts = ops.multiply(amounts, ops.cast(weights, dtypes.float64))
    amount = ops.reduce_sum(amounts)
    total = metric_variable([], dtypes.float64, name=name)
    return total, ops.assign_add(total, amount)


def _of_top_k(kind: str, miss: str) -> Callable[..., Metric]:
    def metric(
        labels: Any,
        predictions_idx: TensorLike,
        k: int | None = None,
        class_id: int | None = None,
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        with name_scope(name, _named(kind, k, class_id), [predictions_idx, labels, weights]) as scope:
            top = convert_to_tensor(predictions_idx)
            wanted, top = _label_sets(labels, top), ops.cast(top, dtypes.int64)

            def count(combine: Callable[[Labels, Labels], SparseTensor], what: str) -> tuple[Any, Tensor]:
                own_labels, own_top = _only(wanted, class_id), _only(top, class_id)
                return _accumulated(_sizes(combine(own_top, own_labels)), weights, _named(what, k, class_id))

            hits, new_hits = count(set_intersection, "true_positive")
            misses, new_misses = count(functools.partial(set_difference, aminusb=kind == "precision"), miss)
            value = across_replicas(lambda: ops.realdiv(hits, hits + misses, name=scope))
            update = ops.realdiv(new_hits, new_hits + new_misses, name="update")
            return collected(value, update, metrics_collections, updates_collections)

    metric.__doc__ = f"The {kind} of the predicted class numbers; NaN while there is nothing to count."
    return metric


def _of_scores(of_top_k: Callable[..., Metric]) -> Callable[..., Metric]:
    def metric(
        labels: Any,
        predictions: TensorLike,
        k: int,
        class_id: int | None = None,
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        best = ops.top_k(predictions, k).indices
        return of_top_k(labels, best, k, class_id, weights, metrics_collections, updates_collections, name)

    metric.__doc__ = of_top_k.__doc__
    return metric


precision_at_top_k, recall_at_top_k = (
    _of_top_k("precision", "false_positive"),
    _of_top_k("recall", "false_negative"),
)
precision_at_k, recall_at_k = _of_scores(precision_at_top_k), _of_scores(recall_at_top_k)


def average_precision_at_k(
    labels: Any,
    predictions: TensorLike,
    k: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The mean, over examples, of the precision at each rank that holds a label."""
    if k < 1:
        raise ValueError(f"Invalid k={k}.")
    with name_scope(name, _named("average_precision", k), [predictions, labels, weights]) as scope:
        top = ops.top_k(predictions, k).indices
        known = _among_classes(labels, ops.cast(ops.shape(predictions)[-1], dtypes.int64))
        return average_precision_at_top_k(
            known, top, weights, metrics_collections, updates_collections, scope
        )


def _among_classes(labels: Any, count: Tensor) -> Labels:
    """Labels that are no class become -1, as padding is."""
    labels = ops.cast(convert_to_tensor_or_sparse_tensor(labels), dtypes.int64)
    values = labels.values if isinstance(labels, SparseTensor) else labels

    def replaced() -> Labels:
        known = ops.where_v2(values >= count, -1 * ops.ones_like(values), values)
        return SparseTensor(labels.indices, known, labels.dense_shape) if values is not labels else known

    return ops.cond(ops.reduce_max(values) >= count, replaced, lambda: labels)


def _for_each_rank(sets: Labels, k: int) -> Labels:
    """`k` copies of each set, along a new axis before the last."""
    if isinstance(sets, Tensor):
        row = ops.expand_dims(sets, -2)
        if k == 1:
            return row
        once = ops.ones_like(ops.shape(sets))
        return ops.tile(row, ops.concat([once[:-1], [k], once[-1:]], 0))
    shape = sets.dense_shape
    last = ops.reshape(ops.size(shape) + -1, [1])
    once_each = ops.sparse.reshape(
        sets, ops.concat([ops.slice(shape, [0], last), [1], ops.slice(shape, last, [-1])], 0)
    )
    return ops.sparse.concat(-2, [once_each] * k)


def _label_counts(sets: Labels) -> Tensor:
    """Negative labels are padding, unless they are sparse."""
    if isinstance(sets, SparseTensor):
        return set_size(sets)
    return ops.reduce_sum(ops.where_v2(sets >= 0, ops.ones_like(sets), ops.zeros_like(sets)), -1)


def average_precision_at_top_k(
    labels: Any,
    predictions_idx: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """`average_precision_at_k`, from the classes that were predicted, the best first."""
    with name_scope(name, "average_precision_at_top_k", [predictions_idx, labels, weights]) as scope:
        top = convert_to_tensor(predictions_idx)
        if not top.dims or (k := top.dims[-1]) is None:
            raise ValueError(f"The last dimension of predictions_idx must be known, but it is {top.shape}.")
        top = ops.cast(top, dtypes.int64)
        wanted = _label_sets(labels, top)
        hits = _sizes(set_intersection(ops.expand_dims(top, -1), _for_each_rank(wanted, k)))
        precisions = ops.cumsum(hits, -1) / ops.cumsum(ops.ones_like(hits), -1) * hits
        found = ops.reduce_sum(precisions, -1)
        each = found / ops.cast(ops.minimum(_label_counts(wanted), k), dtypes.float64)
        if weights is not None:
            weights = broadcast_weights(ops.cast(weights, dtypes.float64), each)
            each *= weights
        most = metric_variable([], dtypes.float64, name="max_1")
        count = ops.cast(ops.size(each), dtypes.float64) if weights is None else ops.reduce_sum(weights)
        new_most = ops.assign_add(most, count)
        total, new_total = _accumulated(each, None, "total")
        value = across_replicas(lambda: ops.div_no_nan(total, most, name="mean"))
        update = ops.div_no_nan(new_total, new_most, name=scope)
        return collected(value, update, metrics_collections, updates_collections)
