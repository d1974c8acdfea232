"""`tf.contrib.nccl`."""

from evergraph.contrib.nccl import all_max
from evergraph.contrib.nccl import all_min
from evergraph.contrib.nccl import all_prod
from evergraph.contrib.nccl import all_sum
from evergraph.contrib.nccl import broadcast
from evergraph.contrib.nccl import reduce_sum
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
