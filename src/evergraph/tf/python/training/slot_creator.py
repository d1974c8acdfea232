"""`tensorflow.python.training.slot_creator`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.ops import variable_scope
    from evergraph.training.slots import create_slot, create_slot_with_initializer, create_zeros_slot

__getattr__ = lazy_names(__name__)
