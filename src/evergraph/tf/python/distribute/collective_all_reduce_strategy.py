"""`tensorflow.python.distribute.collective_all_reduce_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.distribute.experimental import (
        MultiWorkerMirroredStrategy as CollectiveAllReduceStrategy,
    )
    from evergraph.tf.distribute.cluster_resolver import SimpleClusterResolver, TFConfigClusterResolver
    from evergraph.tf.distribute.experimental import (
        MultiWorkerMirroredStrategy as CollectiveAllReduceStrategyV1,
    )

__getattr__ = lazy_names(__name__)
