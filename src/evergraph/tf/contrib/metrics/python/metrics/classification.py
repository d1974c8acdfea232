"""`tensorflow.contrib.metrics.python.metrics.classification`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.metrics import accuracy, f1_score

__getattr__ = lazy_names(__name__)
