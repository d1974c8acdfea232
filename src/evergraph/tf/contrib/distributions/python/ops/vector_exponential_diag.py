"""`tensorflow.contrib.distributions.python.ops.vector_exponential_diag`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import VectorExponentialDiag

__getattr__ = lazy_names(__name__)
