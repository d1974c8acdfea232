"""`tensorflow.contrib.layers.python.layers.normalization`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.layers.python.layers import utils
    from evergraph.tf.contrib.slim import add_arg_scope, group_norm, instance_norm

__getattr__ = lazy_names(__name__)
