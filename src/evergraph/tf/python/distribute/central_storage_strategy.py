"""`tensorflow.python.distribute.central_storage_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.distribute.experimental import CentralStorageStrategy
    from evergraph.tf.distribute.experimental import CentralStorageStrategy as CentralStorageStrategyV1

__getattr__ = lazy_names(__name__)
