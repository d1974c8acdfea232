"""`tensorflow.contrib.distributions.python.ops.bijectors.sinh_arcsinh`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import SinhArcsinh

__getattr__ = lazy_names(__name__)
