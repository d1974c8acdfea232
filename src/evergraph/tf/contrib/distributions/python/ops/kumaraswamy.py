"""`tensorflow.contrib.distributions.python.ops.kumaraswamy`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Kumaraswamy

__getattr__ = lazy_names(__name__)
