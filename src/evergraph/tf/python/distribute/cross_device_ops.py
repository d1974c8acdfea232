"""`tensorflow.python.distribute.cross_device_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distribute import (
        AllReduceCrossDeviceOps,
        AllReduceCrossDeviceOps as AllReduceCrossTowerOps,
    )
    from evergraph.tf.distribute import (
        CrossDeviceOps,
        HierarchicalCopyAllReduce,
        NcclAllReduce,
        ReductionToOneDevice,
    )
    from evergraph.tf.distribute.experimental import CollectiveCommunication

__getattr__ = lazy_names(__name__)
