"""`tensorflow.python.autograph.core.converter`."""

from evergraph.platform.tf_export import tf_export
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
