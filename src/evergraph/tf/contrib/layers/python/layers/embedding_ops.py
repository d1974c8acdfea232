"""`tensorflow.contrib.layers.python.layers.embedding_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import embedding_lookup_unique

__getattr__ = lazy_names(__name__)
