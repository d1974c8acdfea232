"""Metrics made from counts of true and false positives and negatives."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, constant, control_dependencies, dtypes
from evergraph.graph.replicas import across_replicas
from evergraph.layers.metrics.state import Collections, Metric, collected, metric_variable
from evergraph.ops.weights_broadcast import aligned, broadcast_weights
from evergraph.variables import variable_scope

_EPSILON = 1e-7
# For each count, the label and the prediction that it is for.
_OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}
Counts = list[Tensor]


def _as_truths(
    labels: TensorLike, predictions: TensorLike, weights: TensorLike
) -> tuple[Tensor, Tensor, Tensor | None]:
    predictions = ops.cast(predictions, dtypes.bool)
    return aligned(ops.cast(labels, dtypes.bool), predictions, weights)


def _count(outcome: str) -> Callable[..., Metric]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        with variable_scope(name, outcome, [predictions, labels, weights]):
            labels, predictions, weights = _as_truths(labels, predictions, weights)
            label, prediction = _OUTCOMES[outcome]
            found = ops.logical_and(ops.equal(labels, label), ops.equal(predictions, prediction))
            ops.assert_type(found, dtypes.bool)
            count = metric_variable([], dtypes.float32, name="count")
            found = ops.cast(found, dtypes.float32)
            if weights is not None:
                with control_dependencies([ops.assert_rank_in(weights, (0, ops.rank(found)))]):
                    found = ops.multiply(found, ops.cast(weights, dtypes.float32))
            value = across_replicas(lambda: ops.identity(count))
            update = ops.assign_add(count, ops.reduce_sum(found))
            return collected(value, update, metrics_collections, updates_collections)

    metric.__name__, metric.__doc__ = outcome, f"The weighted count of {outcome}. Anything but zero is true."
    return metric


true_positives, false_negatives, true_negatives, false_positives = map(_count, _OUTCOMES)


def _fraction(hits: Tensor, missed: Tensor, name: str) -> Tensor:
    return ops.where(ops.greater(hits + missed, 0), ops.div(hits, hits + missed), 0, name)


def _share(
    default_name: str, misses: Callable[..., Metric], counted: Callable[..., Metric] = true_positives
) -> Callable[..., Metric]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        with variable_scope(name, default_name, [predictions, labels, weights]):
            labels, predictions, weights = _as_truths(labels, predictions, weights)
            hits, new_hits = counted(labels, predictions, weights)
            missed, new_missed = misses(labels, predictions, weights)
            value = across_replicas(lambda: _fraction(hits, missed, "value"))
            update = _fraction(new_hits, new_missed, "update_op")
            return collected(value, update, metrics_collections, updates_collections)

    metric.__name__, metric.__doc__ = (
        default_name,
        f"The {counted.__name__} over those and the {misses.__name__}.",
    )
    return metric


precision, recall = _share("precision", false_positives), _share("recall", false_negatives)


def _counts_at(
    thresholds: Sequence[float],
    outcomes: Sequence[str],
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike,
) -> tuple[Counts, Counts]:
    """For each outcome, a variable with its count at each threshold, and that variable's update."""
    predictions = ops.cast(predictions, dtypes.float32)
    checks = [
        check(predictions, ops.cast(bound, predictions.dtype), message="predictions must be in [0, 1]")
        for check, bound in ((ops.assert_greater_equal, 0.0), (ops.assert_less_equal, 1.0))
    ]
    with control_dependencies(checks):
        labels, predictions, weights = aligned(ops.cast(labels, dtypes.bool), predictions, weights)
        # 1.15 leaves this outside, so that nothing waits for the checks unless a cast is needed.
        scores = ops.reshape(predictions, [-1, 1])

    # Each table has a row for each threshold, and a column for each example.
    labels, rows = ops.reshape(labels, [1, -1]), [len(thresholds), 1]
    examples = scores.shape[0].value
    columns = ops.shape(scores)[0] if examples is None else examples
    levels = ops.tile(ops.expand_dims(constant(thresholds, dtypes.float32), [1]), ops.stack([1, columns]))
    wanted = [_OUTCOMES[outcome] for outcome in outcomes]
    predicted = {True: ops.greater(ops.tile(ops.transpose(scores), rows), levels)}
    if not all(prediction for _, prediction in wanted):
        predicted[False] = ops.logical_not(predicted[True])
    labelled = {True: ops.tile(labels, rows)}
    if not all(label for label, _ in wanted):
        labelled[False] = ops.logical_not(labelled[True])
    if weights is not None:
        weights = broadcast_weights(ops.cast(weights, dtypes.float32), predictions)
        weights = ops.tile(ops.reshape(weights, [1, -1]), rows)

    counts, updates = [], []
    for outcome, (label, prediction) in zip(outcomes, wanted):
        counts.append(metric_variable([len(thresholds)], dtypes.float32, name=outcome))
        found = ops.cast(ops.logical_and(labelled[label], predicted[prediction]), dtypes.float32)
        updates.append(
            ops.assign_add(counts[-1], ops.reduce_sum(found if weights is None else found * weights, 1))
        )
    return counts, updates


def confusion_matrix_at_thresholds(
    labels: TensorLike,
    predictions: TensorLike,
    thresholds: Sequence[float],
    weights: TensorLike = None,
    includes: Sequence[str] | None = None,
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The counts and their updates by "tp", "fn", "tn" and "fp", or by those of them in `includes`."""
    outcomes = dict(zip(("tp", "fn", "tn", "fp"), _OUTCOMES))
    if unknown := set(includes or ()) - set(outcomes):
        raise ValueError(f"Invalid key: {', '.join(sorted(unknown))}.")
    keys = [key for key in outcomes if includes is None or key in includes]
    counts, updates = _counts_at(thresholds, [outcomes[key] for key in keys], labels, predictions, weights)
    return dict(zip(keys, counts)), dict(zip(keys, updates))


def _at_thresholds(
    default_name: str, outcomes: Sequence[str], formula: Callable[..., Tensor]
) -> Callable[..., Metric]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        thresholds: Sequence[float],
        weights: TensorLike = None,
        metrics_collections: Collections = None,
        updates_collections: Collections = None,
        name: str | None = None,
    ) -> Metric:
        with variable_scope(name, default_name, [predictions, labels, weights]):
            counts, updates = _counts_at(thresholds, outcomes, labels, predictions, weights)
            value, update = across_replicas(lambda: formula(*counts, "value")), formula(*updates, "update_op")
            return collected(value, update, metrics_collections, updates_collections)

    metric.__doc__ = "One value for each threshold. A prediction above a threshold is positive."
    return metric


def _itself(count: Tensor, label: str) -> Tensor:
    return ops.identity(count) if label == "value" else count


def _share_at(kind: str, misses: str, counted: str = "true_positives") -> Callable[..., Metric]:
    def formula(hits: Tensor, missed: Tensor, label: str) -> Tensor:
        return ops.realdiv(hits, _EPSILON + hits + missed, name=f"{kind}_{label}")

    return _at_thresholds(f"{kind}_at_thresholds", [counted, misses], formula)


(
    true_positives_at_thresholds,
    false_negatives_at_thresholds,
    true_negatives_at_thresholds,
    false_positives_at_thresholds,
) = (_at_thresholds(outcome, [outcome], _itself) for outcome in _OUTCOMES)
precision_at_thresholds = _share_at("precision", "false_positives")
recall_at_thresholds = _share_at("recall", "false_negatives")
_ALL = list(_OUTCOMES)


def _grid(inner: Sequence[float] | None, count: int, top: float = 1 + _EPSILON) -> list[float]:
    inner = [step / (count - 1) for step in range(1, count - 1)] if inner is None else sorted(inner)
    return [-_EPSILON, *inner, top]


def _interpolated_pr_area(tp: Tensor, fn: Tensor, fp: Tensor, label: str) -> Tensor:
    """The area when the counts, and not the precision, vary linearly between thresholds."""
    gained, predicted = tp[:-1] - tp[1:], tp + fp
    slope = ops.div_no_nan(gained, ops.maximum(predicted[:-1] - predicted[1:], 0))
    intercept = tp[1:] - slope * predicted[1:]
    ratio = ops.where(
        (predicted[:-1] > 0) & (predicted[1:] > 0),
        ops.div_no_nan(predicted[:-1], ops.maximum(predicted[1:], 0)),
        ops.ones_like(predicted[1:]),
    )
    areas = ops.div_no_nan(slope * (gained + intercept * ops.log(ratio)), ops.maximum(tp[1:] + fn[1:], 0))
    return ops.reduce_sum(areas, name=label)


def _area(curve: str, method: str, tp: Tensor, fn: Tensor, tn: Tensor, fp: Tensor, label: str) -> Tensor:
    if (curve, method) == ("PR", "careful_interpolation"):
        return _interpolated_pr_area(tp, fn, fp, label)
    found = ops.div(tp + 1e-6, tp + fn + 1e-6)
    x, y = (
        (ops.div(fp, fp + tn + 1e-6), found)
        if curve == "ROC"
        else (found, ops.div(tp + 1e-6, tp + fp + 1e-6))
    )
    height = {"minoring": ops.minimum, "majoring": ops.maximum}.get(method, lambda a, b: (a + b) / 2)
    return ops.reduce_sum(ops.multiply(x[:-1] - x[1:], height(y[:-1], y[1:])), name=label)


def auc(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Sequence[float] | None = None,
) -> Metric:
    """The area under the ROC or precision-recall curve, sampled at a grid of thresholds."""
    if curve not in ("ROC", "PR"):
        raise ValueError(f"curve must be either ROC or PR, {curve} unknown")
    if summation_method not in ("trapezoidal", "careful_interpolation", "minoring", "majoring"):
        raise ValueError(f"Invalid summation_method: {summation_method}")
    metric = _at_thresholds("auc", _ALL, lambda *counts: _area(curve, summation_method, *counts))
    grid = _grid(thresholds, num_thresholds)
    return metric(labels, predictions, grid, weights, metrics_collections, updates_collections, name)


def _rates(hits: Tensor, missed: Tensor) -> Tensor:
    return ops.div(hits, hits + missed + _EPSILON)


def _rate_at(position: Tensor, hits: Tensor, missed: Tensor, name: str) -> Tensor:
    at = ops.cast(position, dtypes.int32)
    return ops.div(hits[at], hits[at] + missed[at] + _EPSILON, name)


def _check_rate(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"`{name}` must be in the range [0, 1].")


def sensitivity_at_specificity(
    labels: TensorLike,
    predictions: TensorLike,
    specificity: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The sensitivity at the lowest of the thresholds whose specificity is nearest to the given one."""
    _check_rate("specificity", specificity)

    def formula(tp: Tensor, fn: Tensor, tn: Tensor, fp: Tensor, label: str) -> Tensor:
        return _rate_at(ops.argmin(ops.abs(_rates(tn, fp) - specificity), 0), tp, fn, label)

    metric, grid = _at_thresholds("sensitivity_at_specificity", _ALL, formula), _grid(None, num_thresholds)
    return metric(labels, predictions, grid, weights, metrics_collections, updates_collections, name)


def specificity_at_sensitivity(
    labels: TensorLike,
    predictions: TensorLike,
    sensitivity: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Collections = None,
    updates_collections: Collections = None,
    name: str | None = None,
) -> Metric:
    """The specificity at the highest of the thresholds whose sensitivity is nearest to the given one."""
    _check_rate("sensitivity", sensitivity)

    def formula(tp: Tensor, fn: Tensor, tn: Tensor, fp: Tensor, label: str) -> Tensor:
        found = _rates(tp, fn)
        least = ops.reduce_min(ops.abs(found - sensitivity))
        nearest = ops.cast(ops.equal(ops.abs(found - sensitivity), least), dtypes.int64)
        # The running count of the nearest thresholds first peaks at the last of them.
        return _rate_at(ops.argmax(ops.cumsum(nearest), 0), tn, fp, label)

    metric = _at_thresholds("specificity_at_sensitivity", _ALL, formula)
    grid = _grid(None, num_thresholds, top=1 - _EPSILON)
    return metric(labels, predictions, grid, weights, metrics_collections, updates_collections, name)
