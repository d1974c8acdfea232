"""tf.sets"""

from evergraph.ops.sparse import (
    set_difference,
    set_difference as difference,
    set_intersection,
    set_intersection as intersection,
    set_size,
    set_size as size,
    set_union,
    set_union as union,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
