"""`tensorflow.contrib.slim.python.slim.nets.alexnet`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.slim import arg_scope
    from evergraph.tf.contrib.slim.nets.alexnet import alexnet_v2, alexnet_v2_arg_scope

__getattr__ = lazy_names(__name__)
