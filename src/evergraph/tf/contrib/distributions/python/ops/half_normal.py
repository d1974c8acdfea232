"""`tensorflow.contrib.distributions.python.ops.half_normal`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import HalfNormal

__getattr__ = lazy_names(__name__)
