"""`tensorflow.contrib.distributions.python.ops.conditional_distribution`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import ConditionalDistribution

__getattr__ = lazy_names(__name__)
