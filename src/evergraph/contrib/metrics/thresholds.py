"""Metrics from the counts of true and false positives and negatives at thresholds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evergraph import ops
from evergraph.contrib.metrics.streaming import _predictions_first
from evergraph.graph import Operation, Tensor, TensorLike, control_dependencies, convert_to_tensor, dtypes
from evergraph.layers.metrics import binary
from evergraph.layers.metrics.binary import _ALL, _EPSILON, _counts_at, _grid
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable, weighted
from evergraph.variables import variable_scope

streaming_false_negatives_at_thresholds = _predictions_first(binary.false_negatives_at_thresholds)
streaming_false_positives_at_thresholds = _predictions_first(binary.false_positives_at_thresholds)
streaming_true_negatives_at_thresholds = _predictions_first(binary.true_negatives_at_thresholds)
streaming_true_positives_at_thresholds = _predictions_first(binary.true_positives_at_thresholds)
streaming_false_negative_rate = _predictions_first(
    binary._share("false_negative_rate", binary.true_positives, binary.false_negatives)
)
streaming_false_positive_rate = _predictions_first(
    binary._share("false_positive_rate", binary.true_negatives, binary.false_positives)
)
streaming_false_negative_rate_at_thresholds = _predictions_first(
    binary._share_at("false_negative_rate", "true_positives", "false_negatives")
)
streaming_false_positive_rate_at_thresholds = _predictions_first(
    binary._share_at("false_positive_rate", "true_negatives", "false_positives")
)


class _Counts(NamedTuple):
    tp: Tensor
    fn: Tensor
    tn: Tensor
    fp: Tensor

    @property
    def precision(self) -> Tensor:
        return self.tp / (self.tp + self.fp + _EPSILON)

    @property
    def recall(self) -> Tensor:
        return self.tp / (self.tp + self.fn + _EPSILON)


def _on_grid(
    formula: Callable[[_Counts], Tensor],
    size: int,
    data: Sequence[TensorLike],
    collections: Sequence[Collections],
    name: str | None,
    default_name: str,
) -> Metric:
    """A formula of the counts at evenly spaced thresholds, for `data` of labels, predictions and weights."""
    with variable_scope(name, default_name, data):
        value, update = (formula(_Counts(*each)) for each in _counts_at(_grid(None, size), _ALL, *data))
        return collected(value, update, *collections)


def f1_score(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The best F1 score that any threshold gives."""

    def best(tp: Tensor, fn: Tensor, fp: Tensor) -> Tensor:
        precision, recall = (tp / (_EPSILON + tp + missed) for missed in (fp, fn))
        return ops.reduce_max(2.0 * precision * recall / (precision + recall + _EPSILON))

    with variable_scope(name, "f1", [labels, predictions, weights]):
        outcomes = ["true_positives", "false_negatives", "false_positives"]
        counts, updates = _counts_at(_grid(None, num_thresholds), outcomes, labels, predictions, weights)
        return collected(best(*counts), best(*updates), metrics_collections, updates_collections)


def _last_reaching(values: Tensor, target: float, results: Tensor, from_end: bool) -> Tensor:
    """The result at the last, or else the first, threshold whose value reaches `target`; 0 if none does."""
    reached = ops.boolean_mask(results, values >= target)
    return ops.reduce_sum(reached[-1:] if from_end else reached[:1])


def precision_at_recall(
    labels: TensorLike,
    predictions: TensorLike,
    target_recall: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The precision at the highest threshold whose recall is at least `target_recall`."""
    binary._check_rate("target_recall", target_recall)

    def formula(at: _Counts) -> Tensor:
        return _last_reaching(at.tp / (at.tp + at.fn), target_recall, at.precision, from_end=True)

    return _on_grid(
        formula,
        num_thresholds,
        [labels, predictions, weights],
        [metrics_collections, updates_collections],
        name,
        "precision_at_recall",
    )


def recall_at_precision(
    labels: TensorLike,
    predictions: TensorLike,
    precision: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
    strict_mode: bool = False,
) -> Metric:
    """The recall where the precision is nearest to `precision`, or in `strict_mode` first reaches it."""
    binary._check_rate("precision", precision)

    def formula(at: _Counts) -> Tensor:
        if strict_mode:
            return _last_reaching(at.precision, precision, at.recall, from_end=False)
        return at.recall[ops.argmin(ops.abs(at.precision - precision), 0, output_type=dtypes.int32)]

    return _on_grid(
        formula,
        num_thresholds,
        [labels, predictions, weights],
        [metrics_collections, updates_collections],
        name,
        "recall_at_precision",
    )


def streaming_curve_points(
    labels: TensorLike = None,
    predictions: TensorLike = None,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    curve: str = "ROC",
    name: str | None = None,
) -> tuple[Tensor, Operation]:
    """For each threshold, the false positive rate and the recall, or for "PR" recall and precision."""
    if curve not in ("ROC", "PR"):
        raise ValueError(f"curve must be either ROC or PR, {curve} unknown")
    with variable_scope(name, "curve_points", [labels, predictions, weights]):
        (tp, fn, tn, fp), updates = _counts_at(
            _grid(None, num_thresholds), _ALL, labels, predictions, weights
        )
        recall = (tp + 1e-6) / (tp + fn + 1e-6)
        points = (
            [fp / (fp + tn + 1e-6), recall] if curve == "ROC" else [recall, (tp + 1e-6) / (tp + fp + 1e-6)]
        )
        return collected(ops.stack(points, 1), ops.group(*updates), metrics_collections, updates_collections)


class PrecisionRecallData(NamedTuple):
    tp: Tensor
    fp: Tensor
    tn: Tensor
    fn: Tensor
    precision: Tensor
    recall: Tensor
    thresholds: Tensor


def precision_recall_at_equal_thresholds(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    num_thresholds: int | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> tuple[PrecisionRecallData, Operation]:
    """Counts, precision and recall at evenly spaced thresholds from 0 to 1, in one pass over the data."""
    size = num_thresholds or 201
    with variable_scope(name, "precision_recall_at_equal_thresholds", [labels, predictions, weights]):
        scores = convert_to_tensor(predictions)
        dtype, in_range = scores.dtype.base_dtype, ops.reduce_all((scores >= 0) & (scores <= 1))
        with control_dependencies([ops.Assert(in_range, ["predictions must be in [0, 1]", scores])]):
            buckets = ops.cast(ops.floor(scores * (size - 1)), dtypes.int32)
        is_true = ops.cast(labels, dtypes.bool)
        with variable_scope("variables"):
            sums = [metric_variable([size], dtypes.float64, name=key) for key in ("tp_buckets", "fp_buckets")]
        updates = [
            ops.scatter_add(total, buckets, weighted(side, weights, dtypes.float64))
            for total, side in zip(sums, (is_true, ~is_true))
        ]
        tp, fp = (ops.cumsum(total, reverse=True) for total in sums)
        parts = (
            tp,
            fp,
            fp[0] - fp,
            tp[0] - tp,
            tp / ops.maximum(tp + fp, _EPSILON),
            tp / ops.maximum(tp[0], _EPSILON),
        )
        data = PrecisionRecallData._make(ops.cast(each, dtype) for each in (*parts, np.linspace(0, 1, size)))
        return data, ops.group(*updates)
