"""`tf.nest`."""

from evergraph.graph.nest import assert_same_structure
from evergraph.graph.nest import flatten
from evergraph.graph.nest import is_nested
from evergraph.graph.nest import map_structure
from evergraph.graph.nest import pack_sequence_as
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
