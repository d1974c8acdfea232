"""`tensorflow.python.ops.distributions.bijector`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Bijector

__getattr__ = lazy_names(__name__)
