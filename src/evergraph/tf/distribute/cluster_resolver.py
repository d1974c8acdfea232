"""tf.distribute.cluster_resolver"""

from evergraph.distribute.resolvers import ClusterResolver
from evergraph.distribute.resolvers import SimpleClusterResolver
from evergraph.distribute.resolvers import TFConfigClusterResolver
from evergraph.distribute.resolvers import UnionResolver
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
