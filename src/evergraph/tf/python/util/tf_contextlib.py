"""`tensorflow.python.util.tf_contextlib`."""

from evergraph.platform.tf_decorator import contextmanager
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
