"""`tensorflow.contrib.eager.python.datasets`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.eager import Iterator

__getattr__ = lazy_names(__name__)
