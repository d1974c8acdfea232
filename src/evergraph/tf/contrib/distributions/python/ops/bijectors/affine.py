"""`tensorflow.contrib.distributions.python.ops.bijectors.affine`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Affine

__getattr__ = lazy_names(__name__)
