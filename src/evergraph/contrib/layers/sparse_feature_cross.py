"""Crosses of features, and embeddings that are scattered over their weights by such a hash."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.variables import PartitionedVariable

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def sparse_feature_cross(
    inputs: Sequence[Tensor | SparseTensor],
    hashed_output: bool = False,
    num_buckets: int = 0,
    name: str | None = None,
    hash_key: int | None = None,
) -> SparseTensor:
    """`tf.sparse.cross`, or its hashed form. Without a `hash_key` the hash is an older and weaker one."""
    if not hashed_output:
        return ops.sparse.cross(inputs, name)
    if hash_key:
        return ops.sparse.cross_hashed(inputs, num_buckets, hash_key, name)
    return ops.sparse.cross_with_early_hash(inputs, num_buckets, name)


def scattered_embedding_lookup(
    params: Any, values: TensorLike, dimension: int, name: str | None = None, hash_key: int | None = None
) -> Tensor:
    """A vector for each value, each element of which a hash picks from the one vector `params`."""
    if dimension is None or dimension <= 0:
        raise ValueError(f"Dimension must be >0. Given is {dimension}")
    parts = list(params) if isinstance(params, list | PartitionedVariable) else [params]
    with name_scope(name, "scattered_embedding_lookup", [*parts, values]):
        values = convert_to_tensor(values)
        rows, size = ops.reshape(values, [-1, 1]), sum(each.shape.with_rank(1).as_list()[0] for each in parts)
        places = ops.tile(ops.range(dimension)[None], [ops.size(values), 1])
        ids = sparse_feature_cross([places, rows], True, size, hash_key=hash_key).values
        return ops.reshape(
            ops.embedding_lookup(parts, ids, "div"), ops.concat([ops.shape(values), [dimension]], 0)
        )


def scattered_embedding_lookup_sparse(
    params: Any,
    sparse_values: SparseTensor,
    dimension: int,
    combiner: str | None = None,
    default_value: TensorLike = None,
    name: str | None = None,
    hash_key: int | None = None,
) -> Tensor:
    """The scattered embeddings of each row, combined. An empty row counts as `default_value`."""
    combine = {
        "sum": ops.sparse_segment_sum,
        "mean": ops.sparse_segment_mean,
        "sqrtn": ops.sparse_segment_sqrt_n,
    }
    if (combiner or "mean") not in combine:
        raise ValueError(f"Combiner must be one of 'mean', 'sqrtn' or 'sum', not {combiner!r}.")
    if not isinstance(sparse_values, SparseTensor):
        raise TypeError(f"sparse_values must be SparseTensor, got {sparse_values}")
    with name_scope(name, "scattered_embedding_lookup_sparse", [sparse_values]):
        if default_value is None:
            # The stand-ins of 1.15, whose embeddings a checkpoint has trained.
            default_value = 1288896567 if sparse_values.dtype.is_integer else "6ZxWzWOHxZ"
        filled = ops.sparse.fill_empty_rows(sparse_values, default_value)[0]
        distinct, places = ops.unique(filled.values)
        vectors = scattered_embedding_lookup(params, distinct, dimension, hash_key=hash_key)
        return combine[combiner or "mean"](vectors, places, ops.cast(filled.indices[:, 0], dtypes.int32))
