"""`tensorflow.contrib.slim.python.slim.data.data_decoder`."""

from evergraph.contrib.slim.tfexample_decoder import DataDecoder
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
