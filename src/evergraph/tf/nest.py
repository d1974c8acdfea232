"""`tf.nest`."""

from evergraph.graph.nest import assert_same_structure, flatten, is_nested, map_structure, pack_sequence_as
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
