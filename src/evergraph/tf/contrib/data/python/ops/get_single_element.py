"""`tensorflow.contrib.data.python.ops.get_single_element`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import get_single_element, reduce_dataset

__getattr__ = lazy_names(__name__)
