"""`tensorflow.contrib.distributions.python.ops.bijectors.cholesky_outer_product`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import CholeskyOuterProduct

__getattr__ = lazy_names(__name__)
