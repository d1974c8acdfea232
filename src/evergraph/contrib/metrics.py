"""`tf.contrib.metrics`: those of `tf.metrics` with predictions first, and a few more."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, control_dependencies, dtypes, name_scope
from evergraph.layers.metrics import binary, classes, means, ranking
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable, weighted
from evergraph.variables import variable_scope


def _predictions_first(metric: Callable[..., Metric]) -> Callable[..., Metric]:
    labels, predictions, *rest = inspect.signature(metric).parameters.values()
    signature = inspect.Signature([predictions, labels, *rest])

    def streaming(*args: Any, **kwargs: Any) -> Metric:
        return metric(**signature.bind(*args, **kwargs).arguments)

    vars(streaming)["__signature__"] = signature
    streaming.__doc__ = metric.__doc__
    return streaming


streaming_accuracy = _predictions_first(means.accuracy)
streaming_auc = _predictions_first(binary.auc)
streaming_false_negatives = _predictions_first(binary.false_negatives)
streaming_false_positives = _predictions_first(binary.false_positives)
streaming_mean_absolute_error = _predictions_first(means.mean_absolute_error)
streaming_mean_cosine_distance = _predictions_first(means.mean_cosine_distance)
streaming_mean_iou = _predictions_first(classes.mean_iou)
streaming_mean_relative_error = _predictions_first(means.mean_relative_error)
streaming_mean_squared_error = _predictions_first(means.mean_squared_error)
streaming_precision = _predictions_first(binary.precision)
streaming_precision_at_thresholds = _predictions_first(binary.precision_at_thresholds)
streaming_recall = _predictions_first(binary.recall)
streaming_recall_at_thresholds = _predictions_first(binary.recall_at_thresholds)
streaming_root_mean_squared_error = _predictions_first(means.root_mean_squared_error)
streaming_sensitivity_at_specificity = _predictions_first(binary.sensitivity_at_specificity)
streaming_sparse_average_precision_at_k = _predictions_first(ranking.average_precision_at_k)
streaming_sparse_precision_at_k = _predictions_first(ranking.precision_at_k)
streaming_sparse_recall_at_k = _predictions_first(ranking.recall_at_k)
streaming_specificity_at_sensitivity = _predictions_first(binary.specificity_at_sensitivity)
streaming_true_negatives = _predictions_first(binary.true_negatives)
streaming_true_positives = _predictions_first(binary.true_positives)


def streaming_recall_at_k(
    predictions: TensorLike,
    labels: TensorLike,
    k: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """How often the label is among the `k` highest predictions."""
    hits = ops.cast(ops.in_top_k(predictions, labels, k), dtypes.float32)
    return means.mean(hits, weights, metrics_collections, updates_collections, name or f"recall_at_{k}")


def streaming_covariance(
    predictions: TensorLike,
    labels: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The unbiased covariance, which is NaN until there are two values. Weights count as frequencies."""
    with variable_scope(name, "covariance", [predictions, labels, weights]):
        names = "count", "mean_prediction", "mean_label", "comoment"
        state = count, mean_x, mean_y, comoment = [metric_variable([], dtypes.float32, name=n) for n in names]
        x, y = ops.cast(predictions, dtypes.float32), ops.cast(labels, dtypes.float32)
        shares = ops.reshape(weighted(ops.ones_like(y), weights), [-1])
        x, y, size = ops.reshape(x, [-1]), ops.reshape(y, [-1]), ops.reduce_sum(shares)
        # Batches are merged about their own means, which keeps float32 accurate far from zero.
        batch_x, batch_y = (ops.div_no_nan(ops.reduce_sum(shares * each), size) for each in (x, y))
        part, gap_x, gap_y = ops.div_no_nan(size, count + size), batch_x - mean_x, batch_y - mean_y
        within = ops.reduce_sum(shares * (x - batch_x) * (y - batch_y))
        changes = [size, part * gap_x, part * gap_y, within + gap_x * gap_y * count * part]
        with control_dependencies(changes):
            updates = [variable.assign_add(change) for variable, change in zip(state, changes)]

        def covariance(total: Any, n: Any, name: str) -> Tensor:
            return ops.where(n <= 1.0, float("nan"), total / (n - 1.0), name=name)

        value = covariance(comoment, count, "covariance")
        with control_dependencies(updates):
            update = covariance(updates[3], updates[0], "update_op")
        return collected(value, update, metrics_collections, updates_collections)


def streaming_pearson_correlation(
    predictions: TensorLike,
    labels: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The covariance over the product of the two standard deviations."""
    with variable_scope(name, "pearson_r", [predictions, labels, weights]):
        parts = (
            streaming_covariance(predictions, labels, weights, name="covariance"),
            streaming_covariance(predictions, predictions, weights, name="variance_predictions"),
            streaming_covariance(labels, labels, weights, name="variance_labels"),
        )
        value, update = (
            ops.truediv(xy, ops.sqrt(xx) * ops.sqrt(yy), name=label)
            for xy, xx, yy, label in zip(*parts, ("pearson_r", "update_op"))
        )
        return collected(value, update, metrics_collections, updates_collections)


def accuracy(
    predictions: Tensor, labels: Tensor, weights: TensorLike = None, name: str | None = None
) -> Tensor:
    """The share of right predictions in one batch."""
    if labels.dtype.is_floating or not labels.dtype.is_compatible_with(predictions.dtype):
        raise ValueError(
            "Labels should have bool, integer, or string dtype, and predictions the same: "
            f"got {labels.dtype.name} and {predictions.dtype.name}"
        )
    with name_scope(name, "accuracy", [predictions, labels]):
        right = ops.equal(predictions, labels)
        total = ops.reduce_sum(weighted(ops.ones_like(right, dtypes.float32), weights))
        return ops.reduce_sum(weighted(right, weights)) / total


def aggregate_metrics(*value_update_tuples: Metric) -> tuple[list[Tensor], list[Tensor]]:
    """The values and the updates, as two lists."""
    if not value_update_tuples:
        raise ValueError("Expected at least one value_tensor/update_op pair")
    values, updates = zip(*value_update_tuples)
    return list(values), list(updates)


def aggregate_metric_map(
    names_to_tuples: Mapping[str, Metric],
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The values and the updates, as two dictionaries."""
    values, updates = aggregate_metrics(*names_to_tuples.values())
    return dict(zip(names_to_tuples, values)), dict(zip(names_to_tuples, updates))
