"""`tf.contrib.slim.init_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.variables.convolution_initializers import (
    ConvolutionDeltaOrthogonal,
    ConvolutionDeltaOrthogonal as convolutional_delta_orthogonal,
    ConvolutionOrthogonal,
    ConvolutionOrthogonal1D,
    ConvolutionOrthogonal1D as convolutional_orthogonal_1d,
    ConvolutionOrthogonal2D,
    ConvolutionOrthogonal2D as convolutional_orthogonal_2d,
    ConvolutionOrthogonal3D,
    ConvolutionOrthogonal3D as convolutional_orthogonal_3d,
)
from evergraph.variables.initializers import (
    Constant,
    Constant as constant_initializer,
    GlorotNormal,
    GlorotNormal as glorot_normal_initializer,
    GlorotUniform,
    GlorotUniform as glorot_uniform_initializer,
    Ones,
    Ones as ones_initializer,
    Orthogonal,
    Orthogonal as orthogonal_initializer,
    RandomNormal,
    RandomNormal as random_normal_initializer,
    RandomUniform,
    RandomUniform as random_uniform_initializer,
    TruncatedNormal,
    TruncatedNormal as truncated_normal_initializer,
    UniformUnitScaling,
    UniformUnitScaling as uniform_unit_scaling_initializer,
    VarianceScaling,
    VarianceScaling as variance_scaling_initializer,
    Zeros,
    Zeros as zeros_initializer,
)

__getattr__ = lazy_names(__name__)
