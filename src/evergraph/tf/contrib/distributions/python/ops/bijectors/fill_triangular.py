"""`tensorflow.contrib.distributions.python.ops.bijectors.fill_triangular`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import FillTriangular

__getattr__ = lazy_names(__name__)
