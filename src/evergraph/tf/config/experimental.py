"""`tf.config.experimental`."""

from evergraph.runtime.config import (
    get_memory_growth,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_memory_growth,
    set_visible_devices,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
