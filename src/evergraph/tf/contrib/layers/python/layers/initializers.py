"""`tensorflow.contrib.layers.python.layers.initializers`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import (
    variance_scaling_initializer,
    xavier_initializer,
    xavier_initializer_conv2d,
)

__getattr__ = lazy_names(__name__)
