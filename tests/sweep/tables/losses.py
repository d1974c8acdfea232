"""Every loss and metric, with weights of each kind."""

import functools

import tensorflow as tf

from tests.sweep import booleans, const, given, indices, positive, sweep, unit

WEIGHTS = [1.0, 0.0, given([[2.0], [0.0]]), positive([2, 3]), given([1.0, 2.0])]
PLAIN = "absolute_difference mean_squared_error hinge_loss huber_loss log_loss sigmoid_cross_entropy"
for name in PLAIN.split():
    loss = getattr(tf.losses, name)
    sweep(
        name,
        loss,
        [(unit([2, 3]), unit([2, 3])), ([0, 3], [0, 3]), ([2, 3], [2, 1])],
        dtypes=["float32", "float64"],
    )
sweep(
    "softmax",
    tf.losses.softmax_cross_entropy,
    [(unit([2, 3]), [2, 3], {"label_smoothing": x}) for x in (0, 0.1)],
)
sweep(
    "sparse",
    tf.losses.sparse_softmax_cross_entropy,
    [(indices([2], 3), [2, 3]), (indices([2, 1], 3), [2, 3])],
)
sweep("cosine", tf.losses.cosine_distance, [([2, 3], [2, 3], 1), ([2, 3], [2, 3])])
sweep(
    "pairwise", tf.losses.mean_pairwise_squared_error, [([2, 3], [2, 3], w) for w in WEIGHTS[:3]], ops="count"
)
for reduction in sorted(set(tf.losses.Reduction.all())):
    weigh = functools.partial(tf.losses.compute_weighted_loss, reduction=reduction)
    sweep(
        reduction,
        weigh,
        [([2, 3], weights) for weights in WEIGHTS],
        shapes=["known", "partial", "unknown"],
    )


def first_update(metric):
    return lambda *args, **options: getattr(tf.metrics, metric)(*args, **options)[1] + 0


def measure(metric, *args, weights=None, **options):
    cases = [args + (options,), args + (weights or positive([6, 1]), options)]
    label = "_".join(["metric", metric] + [str(value) for value in options.values()])
    # The metrics of the k best classes compare tensors, where 1.15.5 has set operations.
    sweep(label, first_update(metric), cases, gradients=0, ops=not metric.endswith("_k") and "count")


COUNTED = "true_positives false_negatives true_negatives false_positives precision recall"
for name in COUNTED.split():
    measure(name, booleans([6, 2]), booleans([6, 2]))
    measure(name + "_at_thresholds", booleans([6, 2]), unit([6, 2]), const([0.3, 0.6]))
for name in ("mean_absolute_error", "mean_squared_error", "root_mean_squared_error"):
    measure(name, [6, 2], [6, 2, 1], weights=positive([6]))
for curve in ("ROC", "PR"):
    for method in ("trapezoidal", "careful_interpolation", "minoring", "majoring"):
        measure("auc", booleans([6, 2]), unit([6, 2]), curve=curve, summation_method=method)
for name in ("sensitivity_at_specificity", "specificity_at_sensitivity"):
    measure(name, booleans([6, 2]), unit([6, 2]), 0.7)
for name in ("mean_iou", "mean_per_class_accuracy"):
    measure(name, indices([6, 1], 3), indices([6, 1], 3), 4)
for name in ("precision", "recall"):
    measure(name + "_at_k", indices([6, 2], 4, "int64"), [6, 4], 2, 1, weights=positive([6]))
    measure(name + "_at_top_k", indices([6], 4, "int64"), indices([6, 3], 4), 3, None, weights=positive([6]))
measure("average_precision_at_k", indices([6, 2], 4, "int64"), [6, 4], 3, weights=positive([6]))
measure("accuracy", indices([6, 2], 2), indices([6, 2], 2))
measure("mean", [6, 2])
measure("mean_tensor", [6, 2])
measure("mean_cosine_distance", [6, 2], [6, 2], 1)
measure("mean_relative_error", [6, 2], [6, 2], positive([6, 2]))
measure("percentage_below", [6, 2], 0.1)
