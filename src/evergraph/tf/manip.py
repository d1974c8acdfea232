"""tf.manip"""

from evergraph.ops import (
    batch_to_space_nd,
    gather_nd,
    reshape,
    reverse,
    roll,
    scatter_nd,
    space_to_batch_nd,
    tile,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
