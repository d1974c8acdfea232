"""`tensorflow.python.keras.initializers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.compat.v2 import (
        constant_initializer as ConstantV2,
        ones_initializer as OnesV2,
        random_normal_initializer as RandomNormalV2,
        random_uniform_initializer as RandomUniformV2,
        zeros_initializer as ZerosV2,
    )
    from evergraph.tf.compat.v2.initializers import (
        GlorotNormal as GlorotNormalV2,
        GlorotUniform as GlorotUniformV2,
        Identity as IdentityV2,
        Initializer as InitializerV2,
        Orthogonal as OrthogonalV2,
        TruncatedNormal as TruncatedNormalV2,
        VarianceScaling as VarianceScalingV2,
        he_normal as he_normalV2,
        he_uniform as he_uniformV2,
        lecun_normal as lecun_normalV2,
        lecun_uniform as lecun_uniformV2,
    )
    from evergraph.tf.initializers import (
        random_normal as TFRandomNormal,
        random_uniform as TFRandomUniform,
        truncated_normal as TFTruncatedNormal,
    )
    from evergraph.tf.keras.initializers import (
        Constant,
        Identity,
        Initializer,
        Ones,
        Ones as one,
        Orthogonal,
        RandomNormal,
        RandomUniform,
        TruncatedNormal,
        VarianceScaling,
        Zeros,
        Zeros as zero,
        constant,
        deserialize,
        get,
        glorot_normal,
        glorot_normal as GlorotNormal,
        glorot_uniform,
        glorot_uniform as GlorotUniform,
        he_normal,
        he_uniform,
        identity,
        lecun_normal,
        lecun_uniform,
        normal,
        ones,
        orthogonal,
        random_normal,
        random_uniform,
        serialize,
        truncated_normal,
        uniform,
        zeros,
    )
    from evergraph.tf.keras.utils import deserialize_keras_object, serialize_keras_object

__getattr__ = lazy_names(__name__)
