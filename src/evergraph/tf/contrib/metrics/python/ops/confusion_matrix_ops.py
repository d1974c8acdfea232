"""`tensorflow.contrib.metrics.python.ops.confusion_matrix_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.metrics import confusion_matrix

__getattr__ = lazy_names(__name__)
