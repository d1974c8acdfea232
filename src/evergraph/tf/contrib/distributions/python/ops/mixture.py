"""`tensorflow.contrib.distributions.python.ops.mixture`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Mixture

__getattr__ = lazy_names(__name__)
