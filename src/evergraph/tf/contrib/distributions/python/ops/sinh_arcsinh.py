"""`tensorflow.contrib.distributions.python.ops.sinh_arcsinh`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import SinhArcsinh

__getattr__ = lazy_names(__name__)
