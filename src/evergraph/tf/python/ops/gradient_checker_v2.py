"""`tensorflow.python.ops.gradient_checker_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.test import compute_gradient
    from evergraph.v2.test import max_error

__getattr__ = lazy_names(__name__)
