"""`tf.contrib.metrics`."""

from evergraph.contrib.metrics import accuracy
from evergraph.contrib.metrics import aggregate_metric_map
from evergraph.contrib.metrics import aggregate_metrics
from evergraph.contrib.metrics import streaming_accuracy
from evergraph.contrib.metrics import streaming_auc
from evergraph.contrib.metrics import streaming_covariance
from evergraph.contrib.metrics import streaming_false_negatives
from evergraph.contrib.metrics import streaming_false_positives
from evergraph.contrib.metrics import streaming_mean_absolute_error
from evergraph.contrib.metrics import streaming_mean_cosine_distance
from evergraph.contrib.metrics import streaming_mean_iou
from evergraph.contrib.metrics import streaming_mean_relative_error
from evergraph.contrib.metrics import streaming_mean_squared_error
from evergraph.contrib.metrics import streaming_pearson_correlation
from evergraph.contrib.metrics import streaming_precision
from evergraph.contrib.metrics import streaming_precision_at_thresholds
from evergraph.contrib.metrics import streaming_recall
from evergraph.contrib.metrics import streaming_recall_at_k
from evergraph.contrib.metrics import streaming_recall_at_thresholds
from evergraph.contrib.metrics import streaming_root_mean_squared_error
from evergraph.contrib.metrics import streaming_sensitivity_at_specificity
from evergraph.contrib.metrics import streaming_sparse_average_precision_at_k
from evergraph.contrib.metrics import streaming_sparse_precision_at_k
from evergraph.contrib.metrics import streaming_sparse_recall_at_k
from evergraph.contrib.metrics import streaming_specificity_at_sensitivity
from evergraph.contrib.metrics import streaming_true_negatives
from evergraph.contrib.metrics import streaming_true_positives
from evergraph.layers.metrics.means import mean as streaming_mean
from evergraph.layers.metrics.means import mean_tensor as streaming_mean_tensor
from evergraph.layers.metrics.means import percentage_below as streaming_percentage_less
from evergraph.ops import confusion_matrix
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
