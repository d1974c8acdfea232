"""`tensorflow.contrib.data.python.ops.parsing_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import parse_example_dataset

__getattr__ = lazy_names(__name__)
