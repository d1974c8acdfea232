"""Joining, gathering, tiling and masking ragged tensors."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, static_value
from evergraph.ops.ragged.partitions import splits_of_lengths
from evergraph.ops.ragged.tensor import RaggedTensor, as_values, checked, runs, shaped_like

Rows = RaggedTensor | Tensor


def static_axis(axis: TensorLike, rank: int | None) -> int:
    """`axis`, counted from the front."""
    known = static_value(axis) if isinstance(axis, Tensor) else axis
    if known is None:
        raise ValueError("An axis of a RaggedTensor must be known while the graph is built.")
    if rank is None:
        if known < 0:
            raise ValueError("axis may only be negative if the rank is statically known.")
        return int(known)
    if not -rank <= known < rank:
        raise ValueError(f"axis={known} out of bounds: expected {-rank}<=axis<{rank}")
    return int(known) % rank


def _ragged(value: Rows, splits_dtype: dtypes.DType = dtypes.int64) -> RaggedTensor:
    if isinstance(value, RaggedTensor):
        return value
    return RaggedTensor.from_tensor(value, row_splits_dtype=splits_dtype)


def _alike(values: Sequence[TensorLike]) -> list[Rows]:
    dtype = next((each.dtype for each in values if isinstance(each, RaggedTensor | Tensor)), None)
    return [as_values(each, dtype) for each in values]


def gather(params: TensorLike, indices: TensorLike, axis: TensorLike = 0) -> Rows:
    """The rows of `params` at `indices`. Either may be ragged."""
    params, indices = as_values(params), as_values(indices)
    if static_axis(axis, params.shape.ndims) != 0:
        raise ValueError("axis != 0 is not supported for ragged gather yet.")
    if isinstance(indices, RaggedTensor):
        return indices.with_values(gather(params, indices.values))
    if not isinstance(params, RaggedTensor):
        return ops.gather(params, indices)
    flat = ops.reshape(indices, [-1])
    starts, lengths = ops.gather(params.row_starts(), flat), ops.gather(params.row_lengths(), flat)
    return shaped_like(runs(params.values, starts, lengths), indices)


def concat(values: Sequence[TensorLike], axis: TensorLike, name: str | None = None) -> Rows:
    """Like `tf.concat`, for tensors that may be ragged."""
    with name_scope(name, "RaggedConcat"):
        parts = _alike(values if isinstance(values, list | tuple) else [values])
        if not any(isinstance(part, RaggedTensor) for part in parts):  # Their rows may differ in length.
            parts = [_ragged(part) if (part.shape.ndims or 0) > 1 else part for part in parts]
        return _concat(parts, axis)


def _concat(parts: list[Rows], axis: TensorLike) -> Rows:
    if not parts:
        raise ValueError("rt_inputs may not be empty.")
    splits = next((part.row_splits for part in parts if isinstance(part, RaggedTensor)), None)
    if splits is None:
        return ops.concat(parts, axis)
    ranks = {rank for part in parts if (rank := part.shape.ndims) is not None}
    if len(ranks) > 1:
        raise ValueError(
            f"Every tensor to join must have rank {min(ranks)}: {[part.shape for part in parts]}"
        )
    axis, ragged = (
        static_axis(axis, min(ranks, default=None)),
        [_ragged(each, splits.dtype) for each in parts],
    )
    first, count = ragged[0], len(ragged)
    if axis == 0:
        lengths = ops.concat([part.row_lengths() for part in ragged], 0)
        return RaggedTensor(_concat([part.values for part in ragged], 0), splits_of_lengths(lengths))
    for part in ragged[1:]:
        first.shape[:1].assert_is_compatible_with(part.shape[:1])
        is_same = ops.equal(part.nrows(), first.nrows())
        if axis > 1:
            is_same &= ops.reduce_all(ops.equal(part.row_splits, first.row_splits))
        rule = "Input tensors have incompatible shapes. The rows of the first start at"
        first = RaggedTensor(first.values, checked(first.row_splits, is_same, rule))
    if axis > 1:
        return RaggedTensor(_concat([part.values for part in ragged], axis - 1), first.row_splits)
    # Put the rows of one index side by side, and keep only the splits between those groups.
    order = ops.range(first.nrows())[:, None] + ops.range(count, dtype=splits.dtype) * first.nrows()
    rows = _ragged(gather(concat(ragged, 0), ops.reshape(order, [-1])))
    joined = rows.row_splits[::count]
    joined.set_shape(first.row_splits.shape)
    return RaggedTensor(rows.values, joined)


def expand_dims(input: Rows, axis: TensorLike) -> Rows:
    if not isinstance(input, RaggedTensor):
        return ops.expand_dims(input, axis)
    rank, count = input.shape.ndims, input.nrows()
    axis = static_axis(axis, rank and rank + 1)
    if axis > 1:
        return input.with_values(expand_dims(input.values, axis - 1))
    return RaggedTensor(input, ops.range(count + 1) if axis else ops.stack([0, count]))


def stack(values: Sequence[TensorLike], axis: int = 0, name: str | None = None) -> Rows:
    """Like `tf.stack`, for tensors that may be ragged or differ in their sizes."""
    with name_scope(name, "RaggedConcat"):
        parts = _alike(values if isinstance(values, list | tuple) else [values])
        if not parts:
            raise ValueError("rt_inputs may not be empty.")
        rank = parts[0].shape.ndims
        if rank in (0, 1):
            return ops.stack(parts, axis)
        axis = static_axis(axis, rank and rank + 1)
        return concat([expand_dims(_ragged(part), axis) for part in parts], axis)


def tile(input: Rows, multiples: TensorLike) -> Rows:
    if not isinstance(input, RaggedTensor):
        return ops.tile(input, multiples)
    counts = ops.cast(multiples, input.row_splits.dtype)
    inner = input.with_values(tile(input.values, ops.concat([[1], counts[2:]], 0)))
    rows = ops.tile(ops.range(input.nrows()), counts[:1])
    repeated = _ragged(gather(inner, ops.reshape(ops.tile(rows[:, None], [1, counts[1]]), [-1])))
    return RaggedTensor(repeated.values, splits_of_lengths(ops.gather(input.row_lengths(), rows) * counts[1]))


def boolean_mask(data: TensorLike, mask: TensorLike, name: str | None = None) -> Rows:
    """The entries of `data` where `mask` holds. Unlike `tf.boolean_mask`, it keeps the masked axes."""
    with name_scope(name, "RaggedMask"):
        data, mask = as_values(data), as_values(mask, dtypes.bool)
        if not mask.shape.ndims:
            raise ValueError(f"mask cannot be scalar, and its rank must be known: its shape is {mask.shape}")
        if mask.shape.ndims == 1:
            rows = (
                data.nrows() if isinstance(data, RaggedTensor) else ops.shape(data, out_type=dtypes.int64)[0]
            )
            fits = ops.equal(ops.size(mask, out_type=rows.dtype), rows)
            return gather(data, ops.where(checked(mask, fits, "the mask has another length:"))[:, 0])
        data = _ragged(data)
        mask = _ragged(mask, data.row_splits.dtype)
        is_same = ops.reduce_all(ops.equal(data.row_splits, mask.row_splits))
        splits = checked(data.row_splits, is_same, "the mask has other rows than the data, whose start at")
        if mask.shape.ndims == 2:
            splits = ops.gather(splits_of_lengths(ops.cast(mask.values, splits.dtype)), splits)
        return RaggedTensor(boolean_mask(data.values, mask.values), splits)


def stack_dynamic_partitions(
    data: TensorLike, partitions: TensorLike, num_partitions: TensorLike, name: str | None = None
) -> RaggedTensor:
    """Row `i` holds the entries of `data` whose partition is `i`, in their order."""
    with name_scope(name, "SegmentStack"):
        data, ids = as_values(data), as_values(partitions)
        if ids.shape.ndims is None:
            raise ValueError("partitions must have known rank.")
        if ids.shape.ndims == 0:
            data, ids = expand_dims(data, 0), ops.expand_dims(ids, 0)
        while (ids.shape.ndims or 0) > 1:
            data, ids = _ragged(data).values, _ragged(ids).values
        ids, count = ops.cast(ids, dtypes.int64), ops.cast(convert_to_tensor(num_partitions), dtypes.int64)
        order = ops.argsort(ids, stable=True)
        return RaggedTensor.from_value_rowids(gather(data, order), ops.gather(ids, order), count)
