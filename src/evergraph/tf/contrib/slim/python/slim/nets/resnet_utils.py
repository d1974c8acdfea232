"""`tensorflow.contrib.slim.python.slim.nets.resnet_utils`."""

import collections
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.nets.resnet_utils import (
        Block,
        conv2d_same,
        resnet_arg_scope,
        stack_blocks_dense,
        subsample,
    )
    from evergraph.tf.contrib.slim import add_arg_scope, arg_scope
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.ops import variable_scope

__getattr__ = lazy_names(__name__)
