"""`tf.contrib.nccl`."""

from evergraph.contrib.nccl import all_max, all_min, all_prod, all_sum, broadcast, reduce_sum
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
