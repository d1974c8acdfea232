"""`tensorflow.python.ops.numerics`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import add_check_numerics_ops, verify_tensor_all_finite
    from evergraph.tf.compat.v2.debugging import assert_all_finite as verify_tensor_all_finite_v2
    from evergraph.tf.python.framework import dtypes

__getattr__ = lazy_names(__name__)
