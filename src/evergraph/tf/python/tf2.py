"""`tensorflow.python.tf2`."""

from evergraph.platform.tf2 import disable, enable, enabled
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
