"""`tf.contrib.slim.nets.alexnet`."""

from evergraph.contrib.slim.nets.vgg_alexnet import alexnet_v2, alexnet_v2_arg_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
