"""`tensorflow.contrib.eager.python.network`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.eager import Network, Sequential

__getattr__ = lazy_names(__name__)
