"""`tensorflow.contrib.data.python.ops.error_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import ignore_errors

__getattr__ = lazy_names(__name__)
