"""Metrics that are averaged over classes."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, dtypes
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable, weighted
from evergraph.variables import variable_scope


def _flat(labels: TensorLike, predictions: TensorLike, weights: TensorLike) -> tuple[Tensor, Tensor, Tensor]:
    labels, predictions = (ops.reshape(ops.cast(x, dtypes.int64), [-1]) for x in (labels, predictions))
    predictions.shape.assert_is_compatible_with(labels.shape)
    shares = ops.ones_like(labels, dtypes.float64)
    return (
        labels,
        predictions,
        shares if weights is None else shares * ops.reshape(ops.cast(weights, dtypes.float64), [-1]),
    )


def _mean_iou_of(matrix: TensorLike) -> Tensor:
    counts = ops.cast(matrix, dtypes.float32)
    both = ops.diag_part(counts)
    either = ops.reduce_sum(counts, 0) + ops.reduce_sum(counts, 1) - both
    classes = ops.count_nonzero(either, dtype=dtypes.float32)
    return ops.div_no_nan(ops.reduce_sum(ops.div_no_nan(both, either)), classes, name="mean_iou")


def mean_iou(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The mean intersection over union of the classes that occur. The update gives the confusion matrix."""
    with variable_scope(name, "mean_iou", [predictions, labels, weights]):
        matrix = metric_variable([num_classes] * 2, dtypes.float64, name="total_confusion_matrix")
        labels, predictions, shares = _flat(labels, predictions, weights)
        batch = ops.confusion_matrix(labels, predictions, num_classes, dtypes.float64, weights=shares)
        update = ops.assign_add(matrix, batch)
        value = across_replicas(lambda: _mean_iou_of(matrix))
        return collected(value, update, metrics_collections, updates_collections)


def mean_per_class_accuracy(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The mean of each class's accuracy, with 0 for an absent class. The update gives the accuracies."""
    with variable_scope(name, "mean_accuracy", [predictions, labels, weights]):
        labels, predictions, shares = _flat(labels, predictions, weights)
        total, count = (
            metric_variable([num_classes], dtypes.float32, name=each) for each in ("total", "count")
        )
        new_total = ops.scatter_add(total, labels, ops.cast(shares, dtypes.float32))
        new_count = ops.scatter_add(count, labels, weighted(ops.equal(predictions, labels), shares))
        value = across_replicas(
            lambda: ops.reduce_mean(ops.div_no_nan(count, ops.maximum(total, 0)), name="mean_accuracy")
        )
        update = ops.div_no_nan(new_count, ops.maximum(new_total, 0), name="update_op")
        return collected(value, update, metrics_collections, updates_collections)
