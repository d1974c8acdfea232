"""`tensorflow.python.layers.pooling`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.layers import (
        AveragePooling1D,
        AveragePooling2D,
        AveragePooling2D as AvgPool2D,
        AveragePooling3D,
        MaxPooling1D,
        MaxPooling2D,
        MaxPooling2D as MaxPool2D,
        MaxPooling3D,
        average_pooling1d,
        average_pooling2d,
        average_pooling2d as avg_pool2d,
        average_pooling3d,
        max_pooling1d,
        max_pooling2d,
        max_pooling2d as max_pool2d,
        max_pooling3d,
    )

__getattr__ = lazy_names(__name__)
