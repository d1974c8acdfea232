"""`tensorflow.tools`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
