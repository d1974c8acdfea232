"""`tf.contrib.slim.nets`."""

from evergraph.contrib.slim.nets import (
    inception,
    inception as inception_v1,
    inception as inception_v2,
    inception as inception_v3,
    resnet_utils,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
