"""`tensorflow.contrib.distributions.python.ops.wishart`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import WishartCholesky, WishartFull

__getattr__ = lazy_names(__name__)
