"""`tf.contrib.slim.nets`."""

from evergraph.contrib.slim.nets import inception
from evergraph.contrib.slim.nets import inception as inception_v1
from evergraph.contrib.slim.nets import inception as inception_v2
from evergraph.contrib.slim.nets import inception as inception_v3
from evergraph.contrib.slim.nets import resnet_utils
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
