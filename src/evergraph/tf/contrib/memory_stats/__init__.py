"""`tf.contrib.memory_stats`."""

from evergraph.contrib.memory_stats import BytesInUse, BytesLimit, MaxBytesInUse
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
