"""`tensorflow.contrib.distributions.python.ops.bijectors.exp`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Exp

__getattr__ = lazy_names(__name__)
