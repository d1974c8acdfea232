"""`tensorflow.contrib.distributions.python.ops.bijectors.inline`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Inline

__getattr__ = lazy_names(__name__)
