"""`tensorflow.contrib.distributions.python.ops.conditional_transformed_distribution`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import ConditionalTransformedDistribution

__getattr__ = lazy_names(__name__)
