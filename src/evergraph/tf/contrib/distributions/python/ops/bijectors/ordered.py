"""`tensorflow.contrib.distributions.python.ops.bijectors.ordered`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Ordered

__getattr__ = lazy_names(__name__)
