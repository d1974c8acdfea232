"""`tf.compat.v2.initializers`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.initializers import (
    Constant,
    Constant as constant,
    GlorotNormal,
    GlorotNormal as glorot_normal,
    GlorotUniform,
    GlorotUniform as glorot_uniform,
    Identity,
    Identity as identity,
    Initializer,
    Ones,
    Ones as ones,
    Orthogonal,
    Orthogonal as orthogonal,
    RandomNormal,
    RandomUniform,
    TruncatedNormal,
    VarianceScaling,
    Zeros,
    Zeros as zeros,
    he_normal,
    he_uniform,
    lecun_normal,
    lecun_uniform,
)

__getattr__ = shared_names(__name__)
