"""`tensorflow.core.example`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.formats.protos import example_pb2, example_pb2 as feature_pb2

__getattr__ = lazy_names(__name__)
