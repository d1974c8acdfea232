"""`tensorflow.python.training`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.formats.protos import checkpoint_pb2 as checkpoint_state_pb2

__getattr__ = lazy_names(__name__)
