"""Ragged tensors from lists, ranges and feeds, and from functions of their values."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import TensorLike, TensorShape, convert_to_tensor, dtypes, name_scope, nest
from evergraph.ops.ragged.partitions import splits_of_lengths
from evergraph.ops.ragged.tensor import RaggedTensor, run_offsets
from evergraph.ops.ragged.value import RaggedTensorValue


def _is_list(item: Any) -> bool:
    return isinstance(item, (list, tuple)) or (isinstance(item, np.ndarray) and item.ndim > 0)


def _depth(pylist: Any) -> int:
    """How deep the scalars lie, or else the deepest empty list."""
    depth, level = 0, [pylist]
    while any(map(_is_list, level)):
        if not all(map(_is_list, level)):
            raise ValueError("all scalar values must have the same nesting depth")
        depth, level = depth + 1, [item for items in level for item in items]
    return depth


def _from_lists(
    pylist: Any, ragged_rank: int | None, inner_shape: Any, splits_dtype: Any
) -> tuple[Any, list[np.ndarray]]:
    """The flat values, and the splits of each ragged axis."""
    depth = _depth(pylist)
    if ragged_rank is None:
        ragged_rank = max(depth - 1 - len(inner_shape or ()), 0)
    values, nested_splits = pylist, []
    for _ in builtins.range(ragged_rank):
        if not _is_list(values) or not all(map(_is_list, values)):
            raise ValueError(f"Invalid ragged_rank={ragged_rank}: the scalars lie at depth {depth}")
        nested_splits.append(np.cumsum([0, *map(len, values)], dtype=splits_dtype))
        values = [item for row in values for item in row]
    return values, nested_splits


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> Any:
    """A ragged tensor from nested lists. All axes but the first are ragged, unless the arguments say less."""
    splits_dtype = dtypes.as_dtype(row_splits_dtype).as_numpy_dtype
    values, nested_splits = _from_lists(pylist, ragged_rank, inner_shape, splits_dtype)
    with name_scope(name, "RaggedConstant"):
        flat = ops.constant(values, dtype, inner_shape and [len(values), *inner_shape], "values")
        return RaggedTensor.from_nested_row_splits(
            flat, list(map(ops.constant, nested_splits)), validate=False
        )


def constant_value(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    row_splits_dtype: Any = "int64",
) -> Any:
    """As `constant`, but a value to feed."""
    splits_dtype = dtypes.as_dtype(row_splits_dtype).as_numpy_dtype
    values, nested_splits = _from_lists(pylist, ragged_rank, inner_shape, splits_dtype)
    result: Any = np.array(values, getattr(dtype, "as_numpy_dtype", dtype))
    for splits in reversed(nested_splits):
        result = RaggedTensorValue(result, splits)
    return result


def placeholder(dtype: Any, ragged_rank: int, value_shape: Any = None, name: str | None = None) -> Any:
    """A ragged tensor to be fed with a `RaggedTensorValue`."""
    if ragged_rank == 0:
        return ops.placeholder(dtype, value_shape, name)
    with name_scope(name, "RaggedPlaceholder"):
        result: Any = ops.placeholder(dtype, TensorShape([None]).concatenate(value_shape), "flat_values")
        for axis in reversed(builtins.range(ragged_rank)):
            result = RaggedTensor(result, ops.placeholder(dtypes.int64, [None], f"row_splits_{axis}"))
        return result


def range(
    starts: TensorLike,
    limits: TensorLike = None,
    deltas: TensorLike = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    """A row for each range. Scalars serve all rows."""
    with name_scope(name, "RaggedRange", [starts, limits, deltas]):
        given = (0, starts, deltas) if limits is None else (starts, limits, deltas)
        tensors = [convert_to_tensor(each, dtype) for each in given]
        order = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]
        widest = max((tensor.dtype for tensor in tensors), key=order.index)
        starts, limits, deltas = (ops.reshape(ops.cast(tensor, widest), [-1]) for tensor in tensors)
        moves = ops.Assert(ops.reduce_all(ops.not_equal(deltas, 0)), ["Requires delta != 0"])
        deltas = ops.with_dependencies([moves], deltas)
        lengths = ops.maximum(-((starts - limits) // deltas), 0)
        splits = splits_of_lengths(ops.cast(lengths, row_splits_dtype))
        rows, offsets = run_offsets(splits)
        first, step = (ops.gather(each + ops.zeros_like(lengths), rows) for each in (starts, deltas))
        return RaggedTensor(first + ops.cast(offsets, widest) * step, splits)


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `op` on the flat values of its ragged arguments, and give the result their rows."""
    ragged = [each for each in nest.flatten((args, kwargs)) if isinstance(each, RaggedTensor)]
    if not ragged:
        return op(*args, **kwargs)

    def flat(item: Any) -> Any:
        return ragged[0]._flat_operand(item) if isinstance(item, RaggedTensor) else item

    flat_args, flat_kwargs = nest.map_structure(flat, (args, kwargs))
    return ragged[0].with_flat_values(op(*flat_args, **flat_kwargs))
