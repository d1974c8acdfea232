"""`tensorflow.contrib.data.python.ops.shuffle_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import shuffle_and_repeat

__getattr__ = lazy_names(__name__)
