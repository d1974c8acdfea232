"""`tensorflow.contrib.distributions.python.ops.bijectors.square`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Square

__getattr__ = lazy_names(__name__)
