"""`tf.layers`."""

from evergraph.layers.classic import Dense
from evergraph.layers.classic import Conv1D
from evergraph.layers.classic import Conv2D
from evergraph.layers.classic import Conv3D
from evergraph.layers.classic import Conv2DTranspose
from evergraph.layers.classic import Conv3DTranspose
from evergraph.layers.classic import SeparableConv1D
from evergraph.layers.classic import SeparableConv2D
from evergraph.layers.classic import MaxPooling1D
from evergraph.layers.classic import MaxPooling2D
from evergraph.layers.classic import MaxPooling3D
from evergraph.layers.classic import AveragePooling1D
from evergraph.layers.classic import AveragePooling2D
from evergraph.layers.classic import AveragePooling3D
from evergraph.layers.classic import Flatten
from evergraph.layers.classic import Dropout
from evergraph.layers.classic import BatchNormalization
from evergraph.layers.classic import dense
from evergraph.layers.classic import conv1d
from evergraph.layers.classic import conv2d
from evergraph.layers.classic import conv3d
from evergraph.layers.classic import conv2d_transpose
from evergraph.layers.classic import conv3d_transpose
from evergraph.layers.classic import separable_conv1d
from evergraph.layers.classic import separable_conv2d
from evergraph.layers.classic import max_pooling1d
from evergraph.layers.classic import max_pooling2d
from evergraph.layers.classic import max_pooling3d
from evergraph.layers.classic import average_pooling1d
from evergraph.layers.classic import average_pooling2d
from evergraph.layers.classic import average_pooling3d
from evergraph.layers.classic import flatten
from evergraph.layers.classic import dropout
from evergraph.layers.classic import batch_normalization
from evergraph.layers.input_spec import InputSpec
from evergraph.layers.scoped import Layer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
