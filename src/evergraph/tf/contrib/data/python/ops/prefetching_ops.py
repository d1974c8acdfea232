"""`tensorflow.contrib.data.python.ops.prefetching_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import copy_to_device, prefetch_to_device

__getattr__ = lazy_names(__name__)
