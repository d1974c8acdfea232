"""`tensorflow.contrib.slim.python.slim.data.data_provider`."""

from evergraph.contrib.slim.providers import DataProvider
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
