"""`tensorflow.python.ops.initializers_ns`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.initializers import (
    constant,
    global_variables,
    identity,
    local_variables,
    ones,
    orthogonal,
    random_normal,
    random_uniform,
    truncated_normal,
    uniform_unit_scaling,
    variables,
    variance_scaling,
    zeros,
)

__getattr__ = lazy_names(__name__)
