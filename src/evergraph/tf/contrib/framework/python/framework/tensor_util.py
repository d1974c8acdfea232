"""`tensorflow.contrib.framework.python.framework.tensor_util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated
    from evergraph.tf import (
        assert_same_float_dtype,
        assert_scalar,
        convert_to_tensor_or_sparse_tensor,
        is_tensor,
    )
    from evergraph.tf.contrib.framework import assert_scalar_int, reduce_sum_n, with_same_shape, with_shape

__getattr__ = lazy_names(__name__)
