"""`tf.keras.datasets.cifar100`."""

from evergraph.contrib.keras_datasets import load_cifar100 as load_data
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
