"""`tensorflow.contrib.metrics.python.ops.histogram_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.metrics import auc_using_histogram

__getattr__ = lazy_names(__name__)
