"""`tensorflow.contrib.distributions.python.ops.bijectors.affine_linear_operator`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import AffineLinearOperator

__getattr__ = lazy_names(__name__)
