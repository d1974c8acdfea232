"""`tensorflow.python.ops.distributions.identity_bijector`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Identity

__getattr__ = lazy_names(__name__)
