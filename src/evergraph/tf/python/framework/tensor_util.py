"""`tensorflow.python.framework.tensor_util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.tensor_util import constant_value_as_shape, shape_tensor
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        get_static_value as constant_value,
        is_tensor,
        make_ndarray as MakeNdarray,
        make_tensor_proto,
    )
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__)
