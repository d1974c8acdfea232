"""`tensorflow.python.data.kernel_tests`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
