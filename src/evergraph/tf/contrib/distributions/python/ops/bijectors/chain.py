"""`tensorflow.contrib.distributions.python.ops.bijectors.chain`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Chain

__getattr__ = lazy_names(__name__)
