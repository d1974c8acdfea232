"""`tensorflow.contrib.data.python.ops.counter`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import Counter

__getattr__ = lazy_names(__name__)
