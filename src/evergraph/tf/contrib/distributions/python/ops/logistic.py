"""`tensorflow.contrib.distributions.python.ops.logistic`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Logistic

__getattr__ = lazy_names(__name__)
