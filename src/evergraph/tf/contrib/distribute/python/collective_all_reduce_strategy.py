"""`tensorflow.contrib.distribute.python.collective_all_reduce_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.distribute import CollectiveAllReduceStrategy
    from evergraph.tf.distribute.cluster_resolver import SimpleClusterResolver, TFConfigClusterResolver

__getattr__ = lazy_names(__name__)
