"""`tensorflow.core.profiler`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from tensorboard.compat.proto import tfprof_log_pb2

__getattr__ = lazy_names(__name__)
