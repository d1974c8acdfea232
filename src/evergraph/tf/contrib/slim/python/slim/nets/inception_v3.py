"""`tensorflow.contrib.slim.python.slim.nets.inception_v3`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.nets.inception import inception_v3, inception_v3_arg_scope, inception_v3_base
    from evergraph.tf.contrib.slim import arg_scope
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.ops import variable_scope

__getattr__ = lazy_names(__name__)
