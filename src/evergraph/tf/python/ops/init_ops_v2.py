"""`tensorflow.python.ops.init_ops_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2 import (
        constant_initializer,
        ones_initializer,
        random_normal_initializer,
        random_uniform_initializer,
        zeros_initializer,
    )
    from evergraph.tf.compat.v2.initializers import (
        Constant,
        GlorotNormal,
        GlorotNormal as glorot_normal_initializer,
        GlorotUniform,
        GlorotUniform as glorot_uniform_initializer,
        Identity,
        Identity as identity_initializer,
        Initializer,
        Ones,
        Ones as one,
        Orthogonal,
        Orthogonal as orthogonal_initializer,
        RandomNormal,
        RandomNormal as normal,
        RandomNormal as random_normal,
        RandomUniform,
        RandomUniform as random_uniform,
        RandomUniform as uniform,
        TruncatedNormal,
        TruncatedNormal as truncated_normal,
        TruncatedNormal as truncated_normal_initializer,
        VarianceScaling,
        VarianceScaling as variance_scaling_initializer,
        Zeros,
        Zeros as zero,
        constant,
        glorot_normal,
        glorot_uniform,
        he_normal,
        he_uniform,
        identity,
        lecun_normal,
        lecun_uniform,
        ones,
        orthogonal,
        zeros,
    )

__getattr__ = lazy_names(__name__)
