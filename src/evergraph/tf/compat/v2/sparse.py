"""`tf.compat.v2.sparse`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.sparse import (
    add,
    concat,
    reduce_max,
    reduce_sum,
    segment_mean,
    segment_sqrt_n,
    segment_sum,
    split,
)

__getattr__ = shared_names(__name__)
