"""`tensorflow.contrib.distributions.python.ops.independent`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Independent

__getattr__ = lazy_names(__name__)
