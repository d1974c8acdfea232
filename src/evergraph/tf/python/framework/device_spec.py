"""`tensorflow.python.framework.device_spec`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph import DeviceSpec as DeviceSpecV2
    from evergraph.graph.devices import DeviceSpec as DeviceSpecV1
    from evergraph.platform.tf_export import tf_export

__getattr__ = lazy_names(__name__)
