"""`tensorflow.contrib.distributions.python.ops.poisson`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Poisson

__getattr__ = lazy_names(__name__)
