"""`tensorflow.contrib.layers.python.ops.sparse_feature_cross_op`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY, sparse_feature_cross

__getattr__ = lazy_names(__name__)
