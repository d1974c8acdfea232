"""`tf.contrib.cluster_resolver`."""

from evergraph.distribute.resolvers import (
    ClusterResolver,
    SimpleClusterResolver,
    TFConfigClusterResolver,
    TPUClusterResolver,
    UnionResolver as UnionClusterResolver,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
