"""`tensorflow.contrib.distributions.python.ops.bijectors.gumbel`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Gumbel

__getattr__ = lazy_names(__name__)
