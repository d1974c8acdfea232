"""`tensorflow.contrib.slim.python.slim.nets.resnet_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.nets.resnet_utils import resnet_arg_scope
    from evergraph.tf.contrib.slim import add_arg_scope, arg_scope
    from evergraph.tf.contrib.slim.nets.resnet_v2 import (
        bottleneck,
        resnet_v2,
        resnet_v2_50,
        resnet_v2_101,
        resnet_v2_152,
        resnet_v2_200,
        resnet_v2_block,
    )
    from evergraph.tf.contrib.slim.python.slim.nets import resnet_utils

__getattr__ = lazy_names(__name__)
