"""`tensorflow.python.framework.common_shapes`."""

from evergraph.graph.tensor_util import broadcast_shape, is_broadcast_compatible
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
