"""`tf.contrib.learn.datasets`."""

from evergraph.contrib.learn import datasets as base, mnist
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
