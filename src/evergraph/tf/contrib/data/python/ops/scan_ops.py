"""`tensorflow.contrib.data.python.ops.scan_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import scan

__getattr__ = lazy_names(__name__)
