"""`tf.layers`."""

from evergraph.keras.engine.input_spec import InputSpec
from evergraph.layers.convolutional import (
    Conv1D,
    Conv2D,
    Conv2DTranspose,
    Conv3D,
    Conv3DTranspose,
    SeparableConv1D,
    SeparableConv2D,
    conv1d,
    conv2d,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    separable_conv1d,
    separable_conv2d,
)
from evergraph.layers.core import Dense, Dropout, Flatten, dense, dropout, flatten
from evergraph.layers.normalization import BatchNormalization, batch_normalization
from evergraph.layers.pooling import (
    AveragePooling1D,
    AveragePooling2D,
    AveragePooling3D,
    MaxPooling1D,
    MaxPooling2D,
    MaxPooling3D,
    average_pooling1d,
    average_pooling2d,
    average_pooling3d,
    max_pooling1d,
    max_pooling2d,
    max_pooling3d,
)
from evergraph.layers.scoped import Layer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
