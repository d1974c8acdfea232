"""`tensorflow.python.framework.device`."""

from evergraph.graph.devices import (
    DeviceSpec,
    canonical_device as canonical_name,
    check_valid,
    is_device_spec,
    merge_device,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
