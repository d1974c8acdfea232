"""`tensorflow.contrib.distributions.python.ops.binomial`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Binomial

__getattr__ = lazy_names(__name__)
