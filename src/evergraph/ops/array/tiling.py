"""Ops that repeat a tensor or its elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_dims,
    merge_size,
    normalize_axis,
    require,
    with_rank,
)
from evergraph.ops.math.broadcasting import broadcast_gradient_args, summed_to


def _tile_shape(op: Operation) -> Dims:
    x, multiples = op.inputs
    with_rank(multiples.dims, 1)
    counts = known_dims(multiples)
    if x.rank is not None:
        counts = with_rank(counts, x.rank)
    if counts is None:
        return None
    pairs = zip(with_rank(x.dims, len(counts)), counts)
    return tuple(
        0 if 0 in (n, count) else None if n is None or count is None else n * count for n, count in pairs
    )


def _tile_gradient(op: Operation, grad: Tensor | IndexedSlices) -> list[Tensor | None]:
    x, multiples = op.inputs
    shape = ops.shape(x, out_type=multiples.dtype)
    # Each axis becomes a pair (copy, position), and the copies are added up.
    pairs = ops.reshape(ops.transpose(ops.stack([multiples, shape])), [-1])
    copies = ops.range(0, ops.size(pairs), 2)
    if isinstance(grad, IndexedSlices):
        # The copies of a row are added up first, so the whole tiled gradient is never made.
        rows = ops.cast(shape[0], grad.indices.dtype)
        grad = ops.unsorted_segment_sum(grad.values, ops.floormod(grad.indices, rows), rows)
        pairs = ops.concat([[1], pairs[1:]], 0)
    total = ops.reduce_sum(ops.reshape(grad, pairs), copies)
    total.set_shape(x.dims)
    return [total, None]


def _check_multiples(multiples: Ints, rank: int) -> None:
    require(
        len(multiples) == rank,
        "Expected multiples argument to be a vector of length {} but got length {}",
        rank,
        len(multiples),
    )
    require(min(multiples, default=0) >= 0, "Expected multiples >= 0, but got {}", multiples)


def _tile_on_host(x: np.ndarray, multiples: Ints) -> np.ndarray:
    _check_multiples(multiples, x.ndim)
    return np.tile(x, multiples)


@define_op(
    "Tile", shape=_tile_shape, gradient=_tile_gradient, keeps_slices=True, effects=PURE, host=_tile_on_host
)
def _tile_kernel(x: torch.Tensor, multiples: Ints) -> torch.Tensor:
    _check_multiples(multiples, x.ndim)
    if all(size == 1 or count == 1 for size, count in zip(x.shape, multiples)):
        return x.expand([size * count for size, count in zip(x.shape, multiples)])
    return x.repeat(multiples)


def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    """Repeat `input` as a whole, `multiples[i]` times along axis i.

    Args:
        multiples: A count for each axis.
    """
    return apply_op("Tile", [input, multiples], name=name)


def _broadcast_to_shape(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 1)
    dims, target = op.inputs[0].dims, known_dims(op.inputs[1])
    if dims is None or target is None:
        return target
    added = len(target) - len(dims)
    if added < 0:
        raise ValueError(f"Shape must be at most rank {len(target)} but is rank {len(dims)}")
    return target[:added] + tuple(
        want if n == 1 else merge_size(n, want) for n, want in zip(dims, target[added:])
    )


def _broadcast_to_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, whole = op.inputs
    shape = ops.shape(x, out_type=whole.dtype)
    return [summed_to(grad, shape, broadcast_gradient_args(whole, shape)[1]), None]


@define_op(
    "BroadcastTo", shape=_broadcast_to_shape, gradient=_broadcast_to_gradient, effects=PURE, exact=True
)
def _broadcast_to_kernel(x: torch.Tensor, shape: Ints) -> torch.Tensor:
    require(min(shape, default=0) >= 0, "Dimension sizes must be >= 0, but the shape is {}", shape)
    try:
        return torch.broadcast_to(x, shape)
    except RuntimeError:
        raise ValueError(
            f"Incompatible shapes: Unable to broadcast tensor of shape {list(x.shape)} to {shape}"
        ) from None


def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """`input` stretched to `shape` by NumPy's rules."""
    return apply_op("BroadcastTo", [input, shape], name=name)


def repeat(
    input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None
) -> Tensor:
    """Repeat each slice along `axis`, or each element of the flattened input, as NumPy's `repeat` does."""
    if axis is None:
        input, axis = ops.reshape(input, [-1]), 0
    if not isinstance(axis, int):
        raise TypeError(f"axis must be an int; got {type(axis).__name__}")
    # These are 1.15.5's ops, since the seeds of later ops depend on their count.
    with name_scope(name, "Repeat", [input, repeats]):
        x = convert_to_tensor(input, name="data")
        counts = convert_to_tensor(repeats, name="repeats", dtype_hint=dtypes.int32)
        if not counts.dtype.is_integer:
            raise TypeError(f"repeats must be an integer tensor; dtype={counts.dtype.name}")
        counts = apply_op("Cast", [counts], DstT=dtypes.int32)
        counts.shape.with_rank_at_most(1)
        x = ops.stack([x]) if x.rank == 0 else x
        if x.rank is None and axis < 0:
            raise ValueError("axis may only be negative if the rank is known. Give it with set_shape.")
        axis = axis if x.rank is None else normalize_axis(axis, x.rank)
        sizes = ops.shape(x)
        if counts.rank == 0:
            return _with_axis_merged(_copies(x, axis, counts), sizes, axis)
        if counts.rank != axis + 1 or (counts.dims == (1,) and x.dims and x.dims[0] != 1):
            counts = _for_leading_axes(counts, sizes, axis)
        most = ops.maximum(0, ops.reduce_max(counts))
        kept = ops.sequence_mask(counts, most)
        result = ops.boolean_mask(_copies(x, axis, most), kept)
        result = _with_axis_merged(result, sizes, axis) if axis else result
        if x.dims is not None:
            result.set_shape([*x.dims[:axis], 0 if counts.dims == (0,) else None, *x.dims[axis + 1 :]])
        return result


def _copies(x: Tensor, axis: int, count: Tensor) -> Tensor:
    """Copies of each slice, along a new axis after `axis`."""
    x = ops.expand_dims(x, axis + 1)
    if x.rank is None:
        return tile(x, ops.one_hot(axis + 1, ops.rank(x), count, 1))
    return tile(x, [count if each == axis + 1 else 1 for each in range(x.rank)])


def _with_axis_merged(x: Tensor, sizes: Tensor, axis: int) -> Tensor:
    return ops.reshape(x, ops.concat([sizes[:axis], [-1], sizes[axis + 1 :]], 0))


def _for_leading_axes(counts: Tensor, sizes: Tensor, axis: int) -> Tensor:
    if counts.dims == (1,) or not axis:
        counts = broadcast_to(counts, sizes[: axis + 1])
    else:
        own = ops.shape(counts)
        counts = broadcast_to(counts, ops.concat([sizes[: axis + 1 - ops.rank(counts)], own], 0))
    counts.set_shape([None] * (axis + 1))
    return counts


def meshgrid(*args: TensorLike, **kwargs: Any) -> list[Tensor]:
    """Coordinate grids from coordinate vectors. `indexing="xy"`, the default, swaps the first two axes."""
    indexing, name = kwargs.pop("indexing", "xy"), kwargs.pop("name", "meshgrid")
    if kwargs:
        raise TypeError(f"'{next(iter(kwargs))}' is an invalid keyword argument for this function")
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing parameter must be either 'xy' or 'ij', not {indexing!r}")
    with name_scope(name, "meshgrid", args):
        rank = len(args)
        lines = [ops.reshape(ops.stack(x), _line_shape(axis, rank)) for axis, x in enumerate(args)]
        sizes = [ops.size(x) for x in args]
        dtype = convert_to_tensor(args[0]).dtype if args else dtypes.float32
        if indexing == "xy" and rank > 1:
            lines[:2] = [ops.reshape(lines[axis], _line_shape(1 - axis, rank)) for axis in (0, 1)]
            sizes[:2] = sizes[1], sizes[0]
        grid = ops.ones(sizes, dtype)
        return [line * grid for line in lines]


def _line_shape(axis: int, rank: int) -> Sequence[int]:
    return [-1 if i == axis else 1 for i in range(rank)]
