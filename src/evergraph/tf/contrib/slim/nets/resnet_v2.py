"""`tf.contrib.slim.nets.resnet_v2`."""

from evergraph.contrib.slim.nets import resnet_utils
from evergraph.contrib.slim.nets.residual import (
    bottleneck_v2 as bottleneck,
    resnet_v2,
    resnet_v2_50,
    resnet_v2_101,
    resnet_v2_152,
    resnet_v2_200,
    resnet_v2_block,
)
from evergraph.contrib.slim.nets.resnet_utils import resnet_arg_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
