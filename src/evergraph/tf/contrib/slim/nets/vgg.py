"""`tf.contrib.slim.nets.vgg`."""

from evergraph.contrib.slim.nets.plain import vgg_16
from evergraph.contrib.slim.nets.plain import vgg_19
from evergraph.contrib.slim.nets.plain import vgg_a
from evergraph.contrib.slim.nets.plain import vgg_arg_scope
from evergraph.contrib.slim.nets.plain import vgg_d
from evergraph.contrib.slim.nets.plain import vgg_e
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
