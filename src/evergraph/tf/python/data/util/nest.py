"""`tensorflow.python.data.util.nest`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.data.nest import (
        assert_same_structure,
        assert_shallow_structure,
        flatten,
        flatten_up_to,
        is_sequence,
        map_structure,
        map_structure_up_to,
        pack_sequence_as,
    )
    from evergraph.graph.nest import _sequence_like

__getattr__ = lazy_names(__name__)
