"""`tf.contrib.metrics`."""

from evergraph.contrib.metrics.auc import (
    auc_using_histogram,
    auc_with_confidence_intervals,
    streaming_dynamic_auc,
)
from evergraph.contrib.metrics.streaming import (
    accuracy,
    aggregate_metric_map,
    aggregate_metrics,
    cohen_kappa,
    count,
    sparse_recall_at_top_k,
    streaming_accuracy,
    streaming_auc,
    streaming_concat,
    streaming_covariance,
    streaming_false_negatives,
    streaming_false_positives,
    streaming_mean_absolute_error,
    streaming_mean_cosine_distance,
    streaming_mean_iou,
    streaming_mean_relative_error,
    streaming_mean_squared_error,
    streaming_pearson_correlation,
    streaming_precision,
    streaming_precision_at_thresholds,
    streaming_recall,
    streaming_recall_at_k,
    streaming_recall_at_thresholds,
    streaming_root_mean_squared_error,
    streaming_sensitivity_at_specificity,
    streaming_sparse_average_precision_at_k,
    streaming_sparse_average_precision_at_top_k,
    streaming_sparse_precision_at_k,
    streaming_sparse_precision_at_top_k,
    streaming_sparse_recall_at_k,
    streaming_specificity_at_sensitivity,
    streaming_true_negatives,
    streaming_true_positives,
)
from evergraph.contrib.metrics.thresholds import (
    f1_score,
    precision_at_recall,
    precision_recall_at_equal_thresholds,
    recall_at_precision,
    streaming_curve_points,
    streaming_false_negative_rate,
    streaming_false_negative_rate_at_thresholds,
    streaming_false_negatives_at_thresholds,
    streaming_false_positive_rate,
    streaming_false_positive_rate_at_thresholds,
    streaming_false_positives_at_thresholds,
    streaming_true_negatives_at_thresholds,
    streaming_true_positives_at_thresholds,
)
from evergraph.layers.metrics.means import (
    mean as streaming_mean,
    mean_tensor as streaming_mean_tensor,
    percentage_below as streaming_percentage_less,
)
from evergraph.ops import confusion_matrix
from evergraph.tf._lazy import lazy_names
from evergraph.tf.sets import set_difference, set_intersection, set_size, set_union

__getattr__ = lazy_names(__name__)
