"""Metrics of the k best-scored classes, where an example may have several labels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    convert_to_tensor,
    convert_to_tensor_or_sparse_tensor,
    dtypes,
    name_scope,
)
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable, weighted


class _Sets(NamedTuple):
    """A row of classes for each example, with a mask of the entries that count."""

    classes: Tensor
    present: Tensor

    def among(self, other: _Sets) -> Tensor:
        same = ops.equal(self.classes[..., None], other.classes[..., None, :])
        return self.present & ops.reduce_any(same & other.present[..., None, :], -1)

    def distinct(self) -> _Sets:
        positions = ops.range(ops.shape(self.classes)[-1])
        same = ops.equal(self.classes[..., None], self.classes[..., None, :]) & self.present[..., None, :]
        return _Sets(
            self.classes, self.present & ~ops.reduce_any(same & (positions < positions[:, None]), -1)
        )

    def only(self, class_id: int | None) -> _Sets:
        return (
            self
            if class_id is None
            else _Sets(self.classes, self.present & ops.equal(self.classes, class_id))
        )


def _dense(classes: TensorLike) -> _Sets:
    return _Sets(ops.cast(classes, dtypes.int64), ops.ones_like(classes, dtypes.bool))


def _predicted(classes: TensorLike) -> _Sets:
    sets = _dense(classes)
    sets.classes.shape.with_rank_at_least(2)
    return sets


def _label_sets(labels: Any, predicted: Tensor) -> _Sets:
    labels = convert_to_tensor_or_sparse_tensor(labels)
    if isinstance(labels, SparseTensor):
        parts = ops.cast(labels.values, dtypes.int64), ops.ones_like(labels.values, dtypes.int32)
        classes, marks = (ops.scatter_nd(labels.indices, part, labels.dense_shape) for part in parts)
        sets = _Sets(classes, marks > 0)
    else:
        sets = _dense(labels)
    # One label for each example may come without an axis of its own.
    rows = ops.concat([ops.shape(predicted)[:-1], [-1]], 0)
    return _Sets(*(ops.reshape(part, rows) for part in sets))


def _named(kind: str, k: int | None, class_id: int | None = None) -> str:
    return f"{kind}_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _accumulated(amounts: Tensor, weights: TensorLike, name: str) -> tuple[Any, Tensor]:
    total = metric_variable([], dtypes.float64, name=name)
    return total, ops.assign_add(total, ops.reduce_sum(weighted(amounts, weights, dtypes.float64)))


def _size(mask: Tensor) -> Tensor:
    return ops.count_nonzero(mask, -1, dtype=dtypes.float64)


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
            predicted = _predicted(predictions_idx)
            predicted, wanted = (
                s.distinct().only(class_id) for s in (predicted, _label_sets(labels, predicted.classes))
            )
            found = _size(predicted.among(wanted))
            candidates = _size((predicted if kind == "precision" else wanted).present)
            hits, new_hits = _accumulated(found, weights, _named("true_positive", k, class_id))
            misses, new_misses = _accumulated(candidates - found, weights, _named(miss, k, class_id))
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
        return average_precision_at_top_k(
            labels, top, weights, metrics_collections, updates_collections, scope
        )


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
        predicted = _predicted(top)
        wanted = _label_sets(labels, predicted.classes)
        hits = ops.cast(predicted.among(wanted), dtypes.float64)
        precisions = hits * ops.cumsum(hits, -1) / ops.range(1, k + 1, dtype=dtypes.float64)
        # Negative labels are padding.
        possible = ops.minimum(_size(wanted.present & (wanted.classes >= 0)), k)
        each = ops.reduce_sum(precisions, -1) / possible
        most, new_most = _accumulated(ops.ones_like(each), weights, "max_1")
        total, new_total = _accumulated(each, weights, "total")
        value = across_replicas(lambda: ops.div_no_nan(total, most, name="mean"))
        update = ops.div_no_nan(new_total, new_most, name=scope)
        return collected(value, update, metrics_collections, updates_collections)
