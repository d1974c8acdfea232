"""`tensorflow.contrib.distributions.python.ops.autoregressive`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Autoregressive

__getattr__ = lazy_names(__name__)
