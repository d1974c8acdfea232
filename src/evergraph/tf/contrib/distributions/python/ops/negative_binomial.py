"""`tensorflow.contrib.distributions.python.ops.negative_binomial`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import NegativeBinomial

__getattr__ = lazy_names(__name__)
