"""`tensorflow.python.ops.sparse_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops.sparse.arithmetic import sparse_dense_cwise_add
    from evergraph.ops.sparse.serializing import deserialize_sparse
    from evergraph.tf import (
        deserialize_many_sparse,
        serialize_many_sparse,
        serialize_sparse,
        sparse_add,
        sparse_concat,
        sparse_fill_empty_rows,
        sparse_maximum,
        sparse_merge,
        sparse_minimum,
        sparse_reduce_max,
        sparse_reduce_max_sparse,
        sparse_reduce_sum,
        sparse_reduce_sum_sparse,
        sparse_reorder,
        sparse_reset_shape,
        sparse_reshape,
        sparse_retain,
        sparse_slice,
        sparse_softmax,
        sparse_split,
        sparse_tensor_dense_matmul,
        sparse_tensor_to_dense,
        sparse_to_dense,
        sparse_to_indicator,
        sparse_transpose,
    )
    from evergraph.tf.compat.v2.io import (
        serialize_many_sparse as serialize_many_sparse_v2,
        serialize_sparse as serialize_sparse_v2,
    )
    from evergraph.tf.compat.v2.sparse import (
        add as sparse_add_v2,
        concat as sparse_concat_v2,
        reduce_max as sparse_reduce_max_v2,
        reduce_sum as sparse_reduce_sum_v2,
        split as sparse_split_v2,
    )
    from evergraph.tf.math import bessel_i1e as unary_op
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.util import compat
    from evergraph.tf.sparse import (
        cross as _sparse_cross,
        cross as sparse_cross,
        cross_hashed as _sparse_cross_hashed,
        cross_hashed as sparse_cross_hashed,
        expand_dims as sparse_expand_dims,
        eye as sparse_eye,
        from_dense,
    )

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_sparse_ops")
