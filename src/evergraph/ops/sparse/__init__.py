"""Ops on sparse tensors, and on the sets that they hold."""

from evergraph.ops.sparse.arithmetic import add, maximum, minimum
from evergraph.ops.sparse.conversions import (
    eye,
    from_dense,
    mask,
    merge,
    placeholder,
    sparse_to_dense,
    to_dense,
    to_indicator,
)
from evergraph.ops.sparse.crosses import cross, cross_hashed, cross_with_early_hash
from evergraph.ops.sparse.joining import concat
from evergraph.ops.sparse.products import sparse_dense_matmul
from evergraph.ops.sparse.rearranging import expand_dims, reorder, reset_shape, reshape, transpose
from evergraph.ops.sparse.reductions import (
    reduce_max,
    reduce_max_sparse,
    reduce_sum,
    reduce_sum_sparse,
    softmax,
)
from evergraph.ops.sparse.selecting import fill_empty_rows, retain, slice, split
from evergraph.ops.sparse.serializing import deserialize_many_sparse, serialize_many_sparse, serialize_sparse
from evergraph.ops.sparse.sets import edit_distance, set_difference, set_intersection, set_size, set_union
