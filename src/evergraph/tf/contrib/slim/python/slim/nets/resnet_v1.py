"""`tensorflow.contrib.slim.python.slim.nets.resnet_v1`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.nets.resnet_utils import resnet_arg_scope
    from evergraph.tf.contrib.slim import add_arg_scope, arg_scope
    from evergraph.tf.contrib.slim.nets.resnet_v1 import (
        bottleneck,
        resnet_v1,
        resnet_v1_50,
        resnet_v1_101,
        resnet_v1_152,
        resnet_v1_200,
        resnet_v1_block,
    )
    from evergraph.tf.contrib.slim.python.slim.nets import resnet_utils

__getattr__ = lazy_names(__name__)
