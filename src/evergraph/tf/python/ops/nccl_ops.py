"""`tensorflow.python.ops.nccl_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.nccl import all_max, all_min, all_prod, all_sum, broadcast, reduce_sum

__getattr__ = lazy_names(__name__)
