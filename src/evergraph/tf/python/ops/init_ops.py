"""`tensorflow.python.ops.init_ops`."""

import math
from typing import TYPE_CHECKING

import numpy as np

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        constant_initializer,
        glorot_normal_initializer,
        glorot_normal_initializer as GlorotNormal,
        glorot_uniform_initializer,
        glorot_uniform_initializer as GlorotUniform,
        ones_initializer,
        orthogonal_initializer,
        random_normal_initializer,
        random_normal_initializer as RandomNormal,
        random_uniform_initializer,
        random_uniform_initializer as RandomUniform,
        truncated_normal_initializer,
        truncated_normal_initializer as TruncatedNormal,
        uniform_unit_scaling_initializer,
        uniform_unit_scaling_initializer as UniformUnitScaling,
        variance_scaling_initializer,
        zeros_initializer,
    )
    from evergraph.tf.contrib.framework import (
        convolutional_delta_orthogonal,
        convolutional_delta_orthogonal as ConvolutionDeltaOrthogonal,
        convolutional_orthogonal_1d,
        convolutional_orthogonal_1d as ConvolutionOrthogonal1D,
        convolutional_orthogonal_2d,
        convolutional_orthogonal_2d as ConvolutionOrthogonal2D,
        convolutional_orthogonal_3d,
        convolutional_orthogonal_3d as ConvolutionOrthogonal3D,
    )
    from evergraph.tf.keras.initializers import (
        Constant,
        Identity,
        Identity as identity_initializer,
        Initializer,
        Ones,
        Orthogonal,
        VarianceScaling,
        Zeros,
        he_normal,
        he_uniform,
        lecun_normal,
        lecun_uniform,
    )
    from evergraph.tf.python.framework import dtypes
    from evergraph.variables.initializers import (
        assert_float_dtype as _assert_float_dtype,
        compute_fans as _compute_fans,
    )

__getattr__ = lazy_names(__name__)
