"""`tensorflow.contrib.distributions.python.ops.geometric`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Geometric

__getattr__ = lazy_names(__name__)
