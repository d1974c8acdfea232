"""`tensorflow.contrib.distributions.python.ops.bijectors.matrix_inverse_tril`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import MatrixInverseTriL

__getattr__ = lazy_names(__name__)
