"""Metrics that are averaged over classes."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable
from evergraph.variables import variable_scope


def _flat(values: TensorLike) -> Tensor:
    values = convert_to_tensor(values)
    return values if values.rank == 1 else ops.reshape(values, [-1])


def _mean_iou_of(matrix: TensorLike) -> Tensor:
    predicted, labelled = (ops.cast(ops.reduce_sum(matrix, axis), dtypes.float32) for axis in (0, 1))
    both = ops.cast(ops.diag_part(matrix), dtypes.float32)
    either = predicted + labelled - both
    classes = ops.reduce_sum(ops.cast(ops.not_equal(either, 0), dtypes.float32))
    overlaps = ops.div(both, ops.where(ops.greater(either, 0), either, ops.ones_like(either)))
    return ops.where(ops.greater(classes, 0), ops.reduce_sum(overlaps, name="mean_iou") / classes, 0)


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
        predictions, labels, size = (ops.cast(x, dtypes.int64) for x in (predictions, labels, num_classes))
        predictions, labels = _flat(predictions), _flat(labels)
        predictions.shape.assert_is_compatible_with(labels.shape)
        if weights is not None:
            weights = convert_to_tensor(weights)
            weights = ops.broadcast_to(weights, ops.shape(labels)) if weights.rank == 0 else _flat(weights)
        batch = ops.confusion_matrix(labels, predictions, size, dtypes.float64, weights=weights)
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
        labels, predictions = _flat(ops.cast(labels, dtypes.int64)), _flat(predictions)
        predictions.shape.assert_is_compatible_with(labels.shape)
        total, count = (
            metric_variable([num_classes], dtypes.float32, name=each) for each in ("total", "count")
        )
        seen = ops.ones([ops.size(labels)], dtypes.float32)
        right = ops.cast(ops.equal(ops.cast(predictions, dtypes.int64), labels), dtypes.float32)
        if weights is not None:
            weights = ops.cast(_flat(weights), dtypes.float32)
            right, seen = right * weights, seen * weights
        new_total, new_count = ops.scatter_add(total, labels, seen), ops.scatter_add(count, labels, right)
        value = across_replicas(
            lambda: ops.reduce_mean(ops.div_no_nan(count, ops.maximum(total, 0)), name="mean_accuracy")
        )
        update = ops.div_no_nan(new_count, ops.maximum(new_total, 0), name="update_op")
        return collected(value, update, metrics_collections, updates_collections)
