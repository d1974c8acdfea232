"""`tensorflow.contrib.layers.python.layers.embedding_ops`."""

from evergraph.contrib.layers.sparse_feature_cross import (
    scattered_embedding_lookup,
    scattered_embedding_lookup_sparse,
)
from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.layers import safe_embedding_lookup_sparse
from evergraph.tf.contrib.slim import embedding_lookup_unique

__getattr__ = lazy_names(__name__)
