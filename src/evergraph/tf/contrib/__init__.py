"""`tf.contrib`. Each part loads at its first use."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
