"""tf.sparse"""

from evergraph.graph import SparseTensor
from evergraph.ops import (
    sparse_segment_mean as segment_mean,
    sparse_segment_sqrt_n as segment_sqrt_n,
    sparse_segment_sum as segment_sum,
)
from evergraph.ops.queues import SparseConditionalAccumulator
from evergraph.ops.sparse import (
    add,
    concat,
    cross,
    cross_hashed,
    expand_dims,
    eye,
    fill_empty_rows,
    from_dense,
    mask,
    maximum,
    merge,
    minimum,
    placeholder,
    reduce_max,
    reduce_max_sparse,
    reduce_sum,
    reduce_sum_sparse,
    reorder,
    reset_shape,
    reshape,
    retain,
    slice,
    softmax,
    sparse_dense_matmul,
    sparse_dense_matmul as matmul,
    split,
    to_dense,
    to_indicator,
    transpose,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
