"""`tf.config.experimental`."""

from evergraph.runtime.settings import get_memory_growth
from evergraph.runtime.settings import get_visible_devices
from evergraph.runtime.settings import list_logical_devices
from evergraph.runtime.settings import list_physical_devices
from evergraph.runtime.settings import set_memory_growth
from evergraph.runtime.settings import set_visible_devices
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
