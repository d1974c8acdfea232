"""`tf.contrib.util`."""

from evergraph.tf import get_static_value as constant_value, make_ndarray, make_tensor_proto
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
