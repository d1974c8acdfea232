"""`tensorflow.contrib.slim.python.slim.data.parallel_reader`."""

from evergraph.contrib.slim.providers import get_data_files, parallel_read
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
