"""`tf.metrics`."""

from evergraph.layers.metrics.binary import (
    auc,
    false_negatives,
    false_negatives_at_thresholds,
    false_positives,
    false_positives_at_thresholds,
    precision,
    precision_at_thresholds,
    recall,
    recall_at_thresholds,
    sensitivity_at_specificity,
    specificity_at_sensitivity,
    true_negatives,
    true_negatives_at_thresholds,
    true_positives,
    true_positives_at_thresholds,
)
from evergraph.layers.metrics.classes import mean_iou, mean_per_class_accuracy
from evergraph.layers.metrics.means import (
    accuracy,
    mean,
    mean_absolute_error,
    mean_cosine_distance,
    mean_relative_error,
    mean_squared_error,
    mean_tensor,
    percentage_below,
    root_mean_squared_error,
)
from evergraph.layers.metrics.ranking import (
    average_precision_at_k,
    average_precision_at_k as sparse_average_precision_at_k,
    precision_at_k,
    precision_at_k as sparse_precision_at_k,
    precision_at_top_k,
    recall_at_k,
    recall_at_top_k,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
