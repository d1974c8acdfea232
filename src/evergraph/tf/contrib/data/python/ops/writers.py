"""`tensorflow.contrib.data.python.ops.writers`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import TFRecordWriter

__getattr__ = lazy_names(__name__)
