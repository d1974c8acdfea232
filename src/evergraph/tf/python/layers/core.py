"""`tensorflow.python.layers.core`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.layers import (
        Dense,
        Dense as FullyConnected,
        Dropout,
        Flatten,
        dense,
        dense as fully_connected,
        dropout,
        flatten,
    )

__getattr__ = lazy_names(__name__)
