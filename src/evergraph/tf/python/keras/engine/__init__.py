"""`tensorflow.python.keras.engine`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.keras.layers import Input, InputLayer, InputSpec, Layer

__getattr__ = lazy_names(__name__)
