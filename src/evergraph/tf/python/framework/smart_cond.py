"""`tensorflow.python.framework.smart_cond`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.framework import smart_cond, smart_constant_value

__getattr__ = lazy_names(__name__)
