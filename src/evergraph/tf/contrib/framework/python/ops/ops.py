"""`tensorflow.contrib.framework.python.ops.ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.framework import get_name_scope

__getattr__ = lazy_names(__name__)
