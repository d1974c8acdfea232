"""`tensorflow.contrib.distributions.python.ops.mixture_same_family`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import MixtureSameFamily

__getattr__ = lazy_names(__name__)
