"""`tensorflow.contrib.distributions.python.ops.vector_sinh_arcsinh_diag`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import VectorSinhArcsinhDiag

__getattr__ = lazy_names(__name__)
