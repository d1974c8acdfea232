"""`tensorflow.contrib.distributions.python.ops.bijectors.sigmoid`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Sigmoid

__getattr__ = lazy_names(__name__)
