"""`tensorflow.contrib.data.python.ops.enumerate_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import enumerate_dataset

__getattr__ = lazy_names(__name__)
