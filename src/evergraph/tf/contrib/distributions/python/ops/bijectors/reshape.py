"""`tensorflow.contrib.distributions.python.ops.bijectors.reshape`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Reshape

__getattr__ = lazy_names(__name__)
