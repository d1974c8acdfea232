"""`tensorflow.contrib.memory_stats.python.ops.memory_stats_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.memory_stats import BytesInUse, BytesLimit, MaxBytesInUse

__getattr__ = lazy_names(__name__)
