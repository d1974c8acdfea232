"""`tensorflow.contrib.slim.python.slim.data.dataset`."""

from evergraph.contrib.slim.providers import Dataset
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
