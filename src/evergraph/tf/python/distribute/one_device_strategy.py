"""`tensorflow.python.distribute.one_device_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.distribute import OneDeviceStrategy
    from evergraph.tf.distribute import OneDeviceStrategy as OneDeviceStrategyV1

__getattr__ = lazy_names(__name__)
