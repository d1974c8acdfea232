"""`tensorflow.contrib.data.python.ops.sliding`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import sliding_window_batch

__getattr__ = lazy_names(__name__)
