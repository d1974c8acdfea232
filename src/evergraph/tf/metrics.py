"""`tf.metrics`."""

from evergraph.layers.metrics.binary import auc
from evergraph.layers.metrics.binary import sensitivity_at_specificity
from evergraph.layers.metrics.binary import specificity_at_sensitivity
from evergraph.layers.metrics.binary import true_positives
from evergraph.layers.metrics.binary import false_negatives
from evergraph.layers.metrics.binary import true_negatives
from evergraph.layers.metrics.binary import false_positives
from evergraph.layers.metrics.binary import precision
from evergraph.layers.metrics.binary import recall
from evergraph.layers.metrics.binary import true_positives_at_thresholds
from evergraph.layers.metrics.binary import false_negatives_at_thresholds
from evergraph.layers.metrics.binary import true_negatives_at_thresholds
from evergraph.layers.metrics.binary import false_positives_at_thresholds
from evergraph.layers.metrics.binary import precision_at_thresholds
from evergraph.layers.metrics.binary import recall_at_thresholds
from evergraph.layers.metrics.classes import mean_iou
from evergraph.layers.metrics.classes import mean_per_class_accuracy
from evergraph.layers.metrics.means import accuracy
from evergraph.layers.metrics.means import mean
from evergraph.layers.metrics.means import mean_absolute_error
from evergraph.layers.metrics.means import mean_cosine_distance
from evergraph.layers.metrics.means import mean_relative_error
from evergraph.layers.metrics.means import mean_squared_error
from evergraph.layers.metrics.means import mean_tensor
from evergraph.layers.metrics.means import percentage_below
from evergraph.layers.metrics.means import root_mean_squared_error
from evergraph.layers.metrics.ranking import average_precision_at_k
from evergraph.layers.metrics.ranking import average_precision_at_k as sparse_average_precision_at_k
from evergraph.layers.metrics.ranking import precision_at_k
from evergraph.layers.metrics.ranking import precision_at_k as sparse_precision_at_k
from evergraph.layers.metrics.ranking import precision_at_top_k
from evergraph.layers.metrics.ranking import recall_at_k
from evergraph.layers.metrics.ranking import recall_at_top_k
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
