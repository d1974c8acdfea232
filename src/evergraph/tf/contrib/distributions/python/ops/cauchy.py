"""`tensorflow.contrib.distributions.python.ops.cauchy`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Cauchy

__getattr__ = lazy_names(__name__)
