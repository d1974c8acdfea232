"""`tensorflow.contrib.distributions.python.ops.bijectors.absolute_value`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import AbsoluteValue

__getattr__ = lazy_names(__name__)
