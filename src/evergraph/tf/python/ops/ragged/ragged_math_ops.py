"""`tensorflow.python.ops.ragged.ragged_math_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.math import (
        reduce_all,
        reduce_any,
        reduce_max,
        reduce_mean,
        reduce_min,
        reduce_prod,
        reduce_sum,
    )
    from evergraph.tf.ragged import range

__getattr__ = lazy_names(__name__)
