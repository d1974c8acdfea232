"""`tensorflow.contrib.slim.python.slim.nets.overfeat`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.slim import arg_scope
    from evergraph.tf.contrib.slim.nets.overfeat import overfeat, overfeat_arg_scope

__getattr__ = lazy_names(__name__)
