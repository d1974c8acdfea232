"""`tensorflow.python.ops.random_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops import parameterized_truncated_normal
    from evergraph.tf import (
        multinomial,
        random_crop,
        random_gamma,
        random_normal,
        random_poisson,
        random_shuffle,
        random_uniform,
        truncated_normal,
    )
    from evergraph.tf.compat.v2.random import poisson as random_poisson_v2
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.random import categorical

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_random_ops")
