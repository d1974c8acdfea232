"""`tensorflow.python.distribute.mirrored_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.distribute import MirroredStrategy
    from evergraph.tf.distribute import MirroredStrategy as MirroredStrategyV1
    from evergraph.tf.distribute.cluster_resolver import TFConfigClusterResolver

__getattr__ = lazy_names(__name__)
