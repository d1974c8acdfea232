"""`tensorflow.contrib.distributions.python.ops.vector_laplace_diag`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import VectorLaplaceDiag

__getattr__ = lazy_names(__name__)
