"""`tensorflow.core.util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from tensorboard.compat.proto import event_pb2

__getattr__ = lazy_names(__name__)
