"""`tensorflow.contrib.data.python.ops.random_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import RandomDataset

__getattr__ = lazy_names(__name__)
