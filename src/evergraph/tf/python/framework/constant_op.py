"""`tensorflow.python.framework.constant_op`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.tensor_util import (
        is_constant,
        shape_to_tensor as _tensor_shape_tensor_conversion_function,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import constant as constant_v1
    from evergraph.tf.compat.v2 import constant
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
