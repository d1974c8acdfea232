"""`tensorflow.python.util.lazy_loader`."""

from evergraph.platform.tf_export import LazyLoader
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
