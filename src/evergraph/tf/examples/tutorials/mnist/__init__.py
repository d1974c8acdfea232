"""`tensorflow.examples.tutorials.mnist`."""

from evergraph.contrib.learn import mnist as input_data
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
