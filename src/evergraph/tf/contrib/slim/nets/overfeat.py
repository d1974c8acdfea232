"""`tf.contrib.slim.nets.overfeat`."""

from evergraph.contrib.slim.nets.vgg_alexnet import overfeat, overfeat_arg_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
