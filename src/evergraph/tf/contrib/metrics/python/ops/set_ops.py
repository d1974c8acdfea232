"""`tensorflow.contrib.metrics.python.ops.set_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.metrics import set_difference, set_intersection, set_size, set_union

__getattr__ = lazy_names(__name__)
