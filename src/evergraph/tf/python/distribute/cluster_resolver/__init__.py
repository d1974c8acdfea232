"""`tensorflow.python.distribute.cluster_resolver`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.distribute.cluster_resolver import (
        ClusterResolver,
        SimpleClusterResolver,
        TFConfigClusterResolver,
        TPUClusterResolver,
        UnionResolver as UnionClusterResolver,
    )

__getattr__ = lazy_names(__name__)
