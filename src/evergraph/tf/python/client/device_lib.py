"""`tensorflow.python.client.device_lib`."""

from evergraph.runtime.devices import list_local_devices
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
