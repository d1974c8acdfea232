"""`tensorflow.python.ops.distributions.transformed_distribution`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import TransformedDistribution

__getattr__ = lazy_names(__name__)
