"""tf.sets"""

from evergraph.ops.sparse import set_difference
from evergraph.ops.sparse import set_difference as difference
from evergraph.ops.sparse import set_intersection
from evergraph.ops.sparse import set_intersection as intersection
from evergraph.ops.sparse import set_size
from evergraph.ops.sparse import set_size as size
from evergraph.ops.sparse import set_union
from evergraph.ops.sparse import set_union as union
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
