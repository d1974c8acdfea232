"""`tensorflow.contrib.slim.python.slim.nets.vgg`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.slim import arg_scope
    from evergraph.tf.contrib.slim.nets.vgg import (
        vgg_16,
        vgg_16 as vgg_d,
        vgg_19,
        vgg_19 as vgg_e,
        vgg_a,
        vgg_arg_scope,
    )

__getattr__ = lazy_names(__name__)
