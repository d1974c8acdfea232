"""`tf.keras.datasets.fashion_mnist`."""

from evergraph.contrib.keras_datasets import load_fashion_mnist as load_data
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
