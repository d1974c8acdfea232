"""`tensorflow.python.distribute.cluster_resolver.cluster_resolver`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.distribute.cluster_resolver import (
        ClusterResolver,
        SimpleClusterResolver,
        UnionResolver as UnionClusterResolver,
    )
    from evergraph.tf.train import ClusterSpec

__getattr__ = lazy_names(__name__)
