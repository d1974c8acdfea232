"""`tensorflow.python.keras.optimizer_v2`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
