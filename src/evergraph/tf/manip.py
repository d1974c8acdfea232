"""tf.manip"""

from evergraph.ops import batch_to_space_nd
from evergraph.ops import space_to_batch_nd
from evergraph.ops import gather_nd
from evergraph.ops import reshape
from evergraph.ops import reverse
from evergraph.ops import roll
from evergraph.ops import scatter_nd
from evergraph.ops import tile
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
