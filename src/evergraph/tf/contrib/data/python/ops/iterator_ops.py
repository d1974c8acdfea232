"""`tensorflow.contrib.data.python.ops.iterator_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import make_saveable_from_iterator

__getattr__ = lazy_names(__name__)
