"""`tensorflow.contrib.data.python.ops.unique`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import unique

__getattr__ = lazy_names(__name__)
