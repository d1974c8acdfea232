"""The metrics of `tf.metrics` with predictions first, and streaming statistics."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, control_dependencies, convert_to_tensor, dtypes, name_scope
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
        right = ops.cast(ops.equal(predictions, labels), dtypes.float32)
        if weights is None:
            return ops.reduce_mean(right)
        weights = ops.cast(weights, dtypes.float32) if isinstance(weights, Tensor) else weights
        right = ops.multiply(right, weights)
        shares = ops.multiply(weights, ops.ones_like(right))
        return ops.div(ops.reduce_sum(right), ops.reduce_sum(shares))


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


def count(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The number of values, or the sum of their weights."""
    with variable_scope(name, "count", [values, weights]):
        total = metric_variable([], dtypes.float32, name="count")
        update = ops.assign_add(
            total, ops.reduce_sum(weighted(ops.ones_like(values, dtypes.float32), weights))
        )
        return collected(ops.identity(total), update, metrics_collections, updates_collections)


def streaming_concat(
    values: TensorLike,
    axis: int = 0,
    max_size: int | None = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """All batches joined along `axis`, up to `max_size`. The update gives the size so far."""
    with variable_scope(name, "streaming_concat", [values]):
        values = convert_to_tensor(values)
        if values.dims is None or not -len(values.dims) <= axis < len(values.dims):
            raise ValueError(f"`values` must have a known rank that has the axis {axis}, got {values.shape}")
        order = list(range(len(values.dims)))
        order.insert(0, order.pop(axis))
        rows = ops.transpose(values, order)
        if not rows.shape[1:].is_fully_defined():
            raise ValueError(f"The other axes of `values` must have statically known size: {values.shape}")
        row_shape = rows.shape.as_list()[1:]
        store = metric_variable([0, *row_shape], rows.dtype, validate_shape=False, name="array")
        size = metric_variable([], dtypes.int32, name="size")
        value = ops.transpose(ops.reshape(store[:size], [size, *row_shape]), np.argsort(order))

        if max_size is not None:
            rows = rows[: max_size - size]
        end, room = size + ops.shape(rows)[0], ops.shape(store)[0]

        def enlarge() -> Tensor:
            # Doubling keeps the cost of all the copies linear.
            larger = ops.concat([store, ops.zeros([2 * end - room, *row_shape], rows.dtype)], 0)
            return ops.with_dependencies([ops.assign(store, larger, validate_shape=False)], end)

        with control_dependencies([ops.cond(end > room, enlarge, lambda: end)]):
            written = ops.scatter_update(store, ops.range(size, end), rows)
        with control_dependencies([written]):
            return collected(value, ops.assign(size, end), metrics_collections, updates_collections)


def cohen_kappa(
    labels: TensorLike,
    predictions_idx: TensorLike,
    num_classes: int,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """How much more often labels and predictions agree than they would by chance."""
    if num_classes < 2:
        raise ValueError(f"`num_classes` must be >= 2. Found: {num_classes}")
    with variable_scope(name, "cohen_kappa", [labels, predictions_idx, weights]):
        is_whole = weights is None or convert_to_tensor(weights).dtype.is_integer
        dtype = dtypes.int64 if is_whole else dtypes.float32
        labels, predictions = (ops.reshape(each, [-1]) for each in (labels, predictions_idx))
        shares = ops.reshape(ops.cast(1 if weights is None else weights, dtype), [-1]) * ops.ones_like(
            labels, dtype
        )
        matrix = ops.confusion_matrix(labels, predictions, num_classes, dtype=dtype, weights=shares)
        sums = [metric_variable([num_classes], dtype, name=key) for key in ("po", "pe_row", "pe_col")]
        found = ops.diag_part(matrix), ops.reduce_sum(matrix, 0), ops.reduce_sum(matrix, 1)

        def kappa(parts: list[Tensor], name: str) -> Tensor:
            agreed, predicted, labelled = (ops.cast(each, dtypes.float64) for each in parts)
            total = ops.reduce_sum(predicted)
            by_chance = ops.div_no_nan(ops.reduce_sum(predicted * labelled), total)
            return ops.div_no_nan(ops.reduce_sum(agreed) - by_chance, total - by_chance, name=name)

        update = kappa(list(map(ops.assign_add, sums, found)), "update_op")
        return collected(kappa(sums, "value"), update, metrics_collections, updates_collections)


def sparse_recall_at_top_k(
    labels: TensorLike,
    top_k_predictions: TensorLike,
    class_id: int | None = None,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The share of the labels that are among the predicted class numbers."""
    return ranking.recall_at_top_k(
        labels, top_k_predictions, None, class_id, weights, metrics_collections, updates_collections, name
    )


def streaming_sparse_precision_at_top_k(
    top_k_predictions: TensorLike,
    labels: TensorLike,
    class_id: int | None = None,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The share of the predicted class numbers that are labels."""
    return ranking.precision_at_top_k(
        labels, top_k_predictions, None, class_id, weights, metrics_collections, updates_collections, name
    )


def streaming_sparse_average_precision_at_top_k(
    top_k_predictions: TensorLike,
    labels: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """`streaming_sparse_average_precision_at_k`, given the class numbers in their order."""
    return ranking.average_precision_at_top_k(
        labels, top_k_predictions, weights, metrics_collections, updates_collections, name
    )
