"""`tensorflow.contrib.data.python.ops.grouping`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import Reducer, bucket_by_sequence_length, group_by_reducer, group_by_window

__getattr__ = lazy_names(__name__)
