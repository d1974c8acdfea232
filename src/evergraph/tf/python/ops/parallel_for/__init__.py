"""`tensorflow.python.ops.parallel_for`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
