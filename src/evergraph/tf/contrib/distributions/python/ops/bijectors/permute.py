"""`tensorflow.contrib.distributions.python.ops.bijectors.permute`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Permute

__getattr__ = lazy_names(__name__)
