"""`tf.config`."""

from evergraph.eager.function import run_functions_eagerly as experimental_run_functions_eagerly
from evergraph.runtime.config import (
    get_soft_device_placement,
    list_devices as experimental_list_devices,
    set_soft_device_placement,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
