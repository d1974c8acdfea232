"""tf.distribute.cluster_resolver"""

from evergraph.distribute.resolvers import (
    ClusterResolver,
    SimpleClusterResolver,
    TFConfigClusterResolver,
    TPUClusterResolver,
    UnionResolver,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
