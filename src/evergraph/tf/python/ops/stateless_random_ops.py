"""`tensorflow.python.ops.stateless_random_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.random import (
        stateless_categorical,
        stateless_multinomial,
        stateless_normal as stateless_random_normal,
        stateless_truncated_normal,
        stateless_uniform as stateless_random_uniform,
    )

__getattr__ = lazy_names(__name__)
