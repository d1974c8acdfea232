"""`tensorflow.contrib.distributions.python.ops.bijectors.conditional_bijector`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import ConditionalBijector

__getattr__ = lazy_names(__name__)
