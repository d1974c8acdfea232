"""`tf.contrib.slim.nets.resnet_v1`."""

from evergraph.contrib.slim.nets import resnet_utils
from evergraph.contrib.slim.nets.residual import (
    bottleneck_v1 as bottleneck,
    resnet_v1,
    resnet_v1_50,
    resnet_v1_101,
    resnet_v1_152,
    resnet_v1_200,
    resnet_v1_block,
)
from evergraph.contrib.slim.nets.resnet_utils import resnet_arg_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
