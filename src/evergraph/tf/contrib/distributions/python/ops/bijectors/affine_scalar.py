"""`tensorflow.contrib.distributions.python.ops.bijectors.affine_scalar`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import AffineScalar

__getattr__ = lazy_names(__name__)
