"""`tf.lookup.experimental`."""

from evergraph.ops.lookup import DenseHashTable
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
