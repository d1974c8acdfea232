"""`tensorflow.contrib.distributions.python.ops.bijectors.invert`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Invert

__getattr__ = lazy_names(__name__)
