"""`tf.contrib.slim.nets.vgg`."""

from evergraph.contrib.slim.nets.vgg_alexnet import vgg_16, vgg_19, vgg_a, vgg_arg_scope, vgg_d, vgg_e
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
