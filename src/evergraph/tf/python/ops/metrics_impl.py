"""`tensorflow.python.ops.metrics_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.metrics.binary import (
        confusion_matrix_at_thresholds as _confusion_matrix_at_thresholds,
    )
    from evergraph.layers.metrics.ranking import (
        average_precision_at_top_k as _streaming_sparse_average_precision_at_top_k,
    )
    from evergraph.layers.metrics.state import (
        aggregate_variable as _aggregate_variable,
        metric_variable,
        remove_squeezable_dimensions as _remove_squeezable_dimensions,
        safe_scalar_div as _safe_scalar_div,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.metrics import (
        accuracy,
        auc,
        average_precision_at_k,
        false_negatives,
        false_negatives_at_thresholds,
        false_positives,
        false_positives_at_thresholds,
        mean,
        mean_absolute_error,
        mean_cosine_distance,
        mean_iou,
        mean_per_class_accuracy,
        mean_relative_error,
        mean_squared_error,
        mean_tensor,
        percentage_below,
        precision,
        precision_at_k,
        precision_at_thresholds,
        precision_at_top_k,
        recall,
        recall_at_k,
        recall_at_thresholds,
        recall_at_top_k,
        root_mean_squared_error,
        sensitivity_at_specificity,
        sparse_average_precision_at_k,
        sparse_precision_at_k,
        specificity_at_sensitivity,
        true_negatives,
        true_negatives_at_thresholds,
        true_positives,
        true_positives_at_thresholds,
    )
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
