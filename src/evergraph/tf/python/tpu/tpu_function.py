"""`tensorflow.python.tpu.tpu_function`."""

from evergraph.distribute.tpu_function import TpuContext, get_tpu_context, tpu_shard_context
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
