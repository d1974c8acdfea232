"""`tensorflow.python.ops.distributions.util`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import (
    fill_triangular,
    fill_triangular_inverse,
    matrix_diag_transform,
    reduce_weighted_logsumexp,
    softplus_inverse,
    tridiag,
)

__getattr__ = lazy_names(__name__)
