"""`tf.compat.v2.math`."""

from evergraph.ops import bincount
from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.math import (
    argmax,
    argmin,
    confusion_matrix,
    count_nonzero,
    in_top_k,
    l2_normalize,
    log_softmax,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    scalar_mul,
    softmax,
)

__getattr__ = shared_names(__name__)
