"""Looking up rows of a table that may be split into shards."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    VariableLike,
    apply_op,
    colocate_with,
    constant,
    convert_to_tensor,
    convert_to_tensor_or_indexed_slices,
    dtypes,
    is_tensor,
    name_scope,
)


def _as_shards(params: TensorLike) -> list[Any]:
    """One table, a list of shards, or a partitioned variable, which iterates over its shards."""
    if params is None or (isinstance(params, list | tuple) and not params):
        raise ValueError("Need at least one param")
    single = is_tensor(params) or isinstance(params, VariableLike | np.ndarray | tuple)
    return [params] if single or not isinstance(params, Iterable) else list(params)


def _clip_rows(rows: Tensor, ids: Tensor, max_norm: TensorLike) -> Tensor:
    if max_norm is None:
        return rows
    if ids.rank is None or rows.rank is None:
        return ops.clip_by_norm(rows, max_norm, axes=ops.range(ops.rank(ids), ops.rank(rows)))
    return ops.clip_by_norm(rows, max_norm, axes=list(range(ids.rank, rows.rank)))


def _locate(ids: Tensor, shards: list[Any], strategy: str) -> tuple[Tensor, Tensor]:
    """The shard that holds each id, and its row there."""
    count = len(shards)
    if strategy == "mod":
        return ids % count, ids // count
    if strategy != "div":
        raise ValueError(f"Unrecognized partition strategy: {strategy}; use 'mod' or 'div'.")
    sizes = [shard.shape[0].value for shard in shards]
    if None in sizes:
        sizes = [ops.shape(shard)[0] if size is None else size for shard, size in zip(shards, sizes)]
        total = ops.reduce_sum(ops.cast(ops.stack(sizes), ids.dtype))
    else:
        total = constant(sum(sizes), ids.dtype)
    # The first `longer` shards hold one row more than the others.
    size, longer = total // count, total % count
    shard = ops.maximum(ids // (size + 1), (ids - longer) // size)
    return shard, ops.where(shard < longer, ids % (size + 1), (ids - longer) % size)


def _gather_from_shards(shards: list[Any], ids: Tensor, strategy: str, name: str) -> Tensor:
    flat = ops.reshape(ids, [-1])
    positions = ops.range(ops.size(flat))
    owners, rows = _locate(flat, shards, strategy)
    owners = ops.cast(owners, dtypes.int32)
    wanted, places = (ops.dynamic_partition(values, owners, len(shards)) for values in (rows, positions))
    found, row_shape = [], shards[0].shape[1:]
    for shard, indices in zip(shards, wanted):
        row_shape = row_shape.merge_with(shard.shape[1:])
        with colocate_with(shard):
            found.append(ops.gather(shard, indices))
    stitched = apply_op("ParallelDynamicStitch", [places, found], name=name)
    row_sizes = row_shape if row_shape.is_fully_defined() else ops.shape(shards[0])[1:]
    result = ops.reshape(stitched, ops.concat([ops.shape(ids), row_sizes], 0))
    result.set_shape(ids.shape.concatenate(row_shape))
    return result


def embedding_lookup(
    params: TensorLike,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: TensorLike = None,
) -> Tensor:
    """The rows `ids` of a table, clipped to the length `max_norm`.

    Shards hold the ids in turn ("mod") or in consecutive runs ("div"). Indices are always validated.

    Args:
        params: The table, a list of its shards, or a partitioned variable.
        ids: Integers of any shape. The result has a row for each.
        partition_strategy: "mod" or "div".
        validate_indices: Ignored.
    """
    shards = _as_shards(params)
    with name_scope(name, "embedding_lookup", [*shards, ids]) as scope:
        # Variables stay as they are, since gathering from a resource variable avoids reading all of it.
        shards = [
            shard
            if isinstance(shard, VariableLike)
            else convert_to_tensor_or_indexed_slices(shard, name=f"params_{i}")
            for i, shard in enumerate(shards)
        ]
        ids = convert_to_tensor(ids, name="ids")
        if len(shards) > 1:
            return _clip_rows(_gather_from_shards(shards, ids, partition_strategy, scope), ids, max_norm)
        with colocate_with(shards[0]):
            rows = _clip_rows(ops.gather(shards[0], ids, name=scope), ids, max_norm)
        return ops.identity(rows)


def _combine_weighted(rows: Tensor, weights: Tensor, segments: Tensor, combiner: str, name: str) -> Tensor:
    weights = ops.cast(weights, rows.dtype)
    trailing = ops.fill(ops.expand_dims(ops.rank(rows) - 1, 0), 1)
    column = ops.reshape(weights, ops.concat([ops.shape(weights), trailing], 0))
    if rows.rank is not None:
        column.set_shape(weights.shape.concatenate([1] * (rows.rank - 1)))
    total = ops.segment_sum(rows * column, segments, name=name if combiner == "sum" else None)
    if combiner == "sum":
        return total
    if combiner == "mean":
        return ops.div(total, ops.segment_sum(column, segments), name=name)
    return ops.div(total, ops.sqrt(ops.segment_sum(ops.pow(column, 2), segments)), name=name)


def embedding_lookup_sparse(
    params: TensorLike,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
) -> Tensor:
    """Combine the embeddings of each row of `sp_ids` by "mean" (the default), "sum" or "sqrtn"."""
    combiners = {
        "mean": ops.sparse_segment_mean,
        "sqrtn": ops.sparse_segment_sqrt_n,
        "sum": ops.sparse_segment_sum,
    }
    combiner = "mean" if combiner is None else combiner
    if combiner not in combiners:
        raise ValueError(f"combiner must be one of 'mean', 'sqrtn' or 'sum', got {combiner!r}")
    if not isinstance(sp_ids, SparseTensor):
        raise TypeError(f"sp_ids must be SparseTensor, got {type(sp_ids).__name__}")
    if sp_weights is not None:
        if not isinstance(sp_weights, SparseTensor):
            raise TypeError(
                f"sp_weights must be either None or SparseTensor, got {type(sp_weights).__name__}"
            )
        sp_ids.values.shape.assert_is_compatible_with(sp_weights.values.shape)
        sp_ids.indices.shape.assert_is_compatible_with(sp_weights.indices.shape)
    shards = _as_shards(params)
    with name_scope(name, "embedding_lookup_sparse", [*shards, sp_ids.values]) as scope:
        segments = ops.cast(sp_ids.indices[:, 0], dtypes.int32)
        ids, uses = ops.unique(sp_ids.values)
        rows = embedding_lookup(shards, ids, partition_strategy, max_norm=max_norm)
        if rows.dtype in (dtypes.float16, dtypes.bfloat16):
            rows = ops.cast(rows, dtypes.float32)
        if sp_weights is None:
            return combiners[combiner](rows, uses, segments, name=scope)
        return _combine_weighted(ops.gather(rows, uses), sp_weights.values, segments, combiner, scope)


def _usable_entries(
    ids: SparseTensor, given: SparseTensor | None, combiner: str | None
) -> tuple[SparseTensor, SparseTensor | None]:
    """The ids and weights that count. It takes 1.15's steps, since the seeds of later layers count them."""
    known = ids.values >= 0
    if given is None:
        return ops.sparse.retain(ids, known), None
    known = ops.logical_and(known, ops.ones_like(given.values, dtypes.bool))
    weights = SparseTensor(ids.indices, given.values, ids.dense_shape)
    ids, weights = ops.sparse.retain(ids, known), ops.sparse.retain(weights, known)
    if combiner == "sum":
        return ids, weights
    positive = weights.values > 0
    return ops.sparse.retain(ids, positive), ops.sparse.retain(weights, positive)


def safe_embedding_lookup_sparse(
    embedding_weights: TensorLike,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str | None = "mean",
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: TensorLike = None,
) -> Tensor:
    """`embedding_lookup_sparse` over the last axis of ids of any rank.

    Negative ids are dropped, and so are weights of zero or less unless the combiner is "sum".
    A row with nothing left gives the embedding of `default_id`, or zeros.
    """
    if embedding_weights is None or (isinstance(embedding_weights, list) and not embedding_weights):
        raise ValueError(f"Missing embedding_weights {embedding_weights}.")
    shards = _as_shards(embedding_weights)
    if sparse_weights is not None:
        shards = [
            each if isinstance(each, VariableLike) else convert_to_tensor(each, sparse_weights.dtype)
            for each in shards
        ]
    with name_scope(name, "embedding_lookup", [*shards, sparse_ids.values]) as scope:
        sizes = sparse_ids.dense_shape
        rank = sizes.shape[0].value
        last = (ops.size(sizes) if rank is None else rank) - 1
        ids = ops.sparse.reshape(
            sparse_ids, [ops.reduce_prod(ops.slice(sizes, [0], [last])), ops.gather(sizes, last)]
        )
        ids, weights = _usable_entries(ids, sparse_weights, combiner)
        ids, empty = ops.sparse.fill_empty_rows(ids, default_id or 0)
        if weights is not None:
            weights, _ = ops.sparse.fill_empty_rows(weights, 1.0)
        inner_name = None if default_id is None else scope
        rows = embedding_lookup_sparse(
            shards, ids, weights, partition_strategy, inner_name, combiner, max_norm
        )
        if default_id is None:
            blank = ops.tile(ops.reshape(empty, [-1, 1]), ops.stack([1, ops.shape(rows)[1]]))
            rows = ops.where(blank, ops.zeros_like(rows), rows, name=scope)
        leading = ops.slice(ops.cast(sizes, dtypes.int32), [0], [last])
        result = ops.reshape(rows, ops.concat([leading, ops.slice(ops.shape(rows), [1], [-1])], 0))
        if rank is not None:
            result.set_shape([None] * (rank - 1) + rows.shape[1:])
        return result
