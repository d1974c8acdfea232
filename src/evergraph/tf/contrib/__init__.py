"""`tf.contrib`. Each part loads at its first use."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf import keras

__getattr__ = lazy_names(__name__)
