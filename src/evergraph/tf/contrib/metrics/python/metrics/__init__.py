"""`tensorflow.contrib.metrics.python.metrics`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.contrib.metrics.python.metrics.classification")
