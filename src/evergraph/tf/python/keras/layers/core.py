"""`tensorflow.python.keras.layers.core`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.layers import (
        Activation,
        ActivityRegularization,
        Dense,
        Dropout,
        Flatten,
        InputSpec,
        Lambda,
        Layer,
        Masking,
        Permute,
        RepeatVector,
        Reshape,
        SpatialDropout1D,
        SpatialDropout2D,
        SpatialDropout3D,
    )

__getattr__ = lazy_names(__name__)
