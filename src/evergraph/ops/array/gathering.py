"""Ops that pick slices of a tensor by index."""

from __future__ import annotations

import math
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
    VariableLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_value,
)
from evergraph.ops.array.bounds import Rows, check_indices
from evergraph.ops.array.concat_stack import known_axis
from evergraph.ops.core import (
    PURE,
    define_op,
    known_value,
    require,
    to_torch,
    with_rank_at_least,
)

_GPU_ADVICE = """
TensorFlow refuses such an index only on a CPU. On a GPU it gives zeros, so the fault can have gone unseen.
Make the table large enough. Or, to get those zeros, clip the indices and multiply the result by a mask."""


def _gather_axis(op: Operation) -> int | None:
    return 0 if op.type == "Gather" else known_axis(op.inputs[2], op.inputs[0].rank)


def _gather_shape(op: Operation) -> Dims:
    params, indices = with_rank_at_least(op.inputs[0].dims, 1), op.inputs[1].dims
    axis = _gather_axis(op)
    if params is None or indices is None:
        return None
    picks = indices[op.attrs.get("batch_dims", 0) :]
    if axis is None:
        return (None,) * (len(params) - 1 + len(picks))
    return params[:axis] + picks + params[axis + 1 :]


def row_gradient(grad: Tensor, indices: Tensor, shape: Tensor) -> IndexedSlices:
    """The gradient of taking the rows `indices` from a tensor of shape `shape`."""
    if indices.is_eager and indices.rank == 1:
        return IndexedSlices(convert_to_tensor(grad), indices, shape)
    count = ops.expand_dims(ops.size(indices), 0)
    return IndexedSlices(
        ops.reshape(grad, ops.concat([count, shape[1:]], 0)), ops.reshape(indices, count), shape
    )


def _flat_indices(indices: Tensor, shape: Tensor, batch_dims: int) -> Tensor:
    """Indices into the axis after `batch_dims` others, as indices into all those axes made one."""
    dtype, rank = indices.dtype.base_dtype, indices.rank
    stride, sizes = ops.ones([], dtype), ops.cast(shape, dtype)
    for axis in reversed(range(batch_dims)):
        count, stride = sizes[axis], stride * sizes[axis + 1]
        starts = ops.range(ops.zeros([], dtype), count, ops.ones([], dtype)) * stride
        if rank is None:
            line = ops.concat([[count], ops.ones_like(ops.shape(indices, out_type=dtype)[axis + 1 :])], 0)
        else:
            line = ops.stack([1] * axis + [count] + [1] * (rank - axis - 1))
        indices += ops.reshape(starts, line)
    return indices


def _axis_gradient(grad: Tensor, indices: Tensor, shape: Tensor, axis: Tensor, batch_dims: int) -> Tensor:
    """The dense gradient of a gather along `axis`, which goes to the front for the sums, and back again."""
    ops.expand_dims(ops.size(indices), 0)  # Unused, as in TensorFlow, whose seeds count it.
    outer = shape[:axis]
    flat_shape = ops.concat([outer, [-1], shape[axis:][1:]], 0)
    rank, position = ops.size(flat_shape), ops.size(outer)
    batch, before, after = (
        ops.range(batch_dims),
        ops.range(batch_dims, position),
        ops.range(position + 1, rank),
    )
    picked = ops.transpose(ops.reshape(grad, flat_shape), ops.concat([batch, [position], before, after], 0))
    size, count = shape[axis], ops.expand_dims(ops.size(indices), 0)
    if not batch_dims:
        total = ops.unsorted_segment_sum(picked, ops.reshape(indices, count), size)
    else:
        sizes = ops.shape(picked)
        leading, inner = sizes[:batch_dims], sizes[batch_dims:][1:]
        rows, rest = size * ops.reduce_prod(leading, [0]), ops.concat([count, inner], 0)
        flat = ops.reshape(_flat_indices(indices, shape, batch_dims), count)
        total = ops.unsorted_segment_sum(ops.reshape(picked, rest), flat, rows)
        total = ops.reshape(total, ops.concat([leading, [size], inner], 0))
    return ops.transpose(total, ops.concat([batch, before + 1, [batch_dims], after], 0))


def gather_gradient(grad: Tensor, indices: Tensor, shape: Tensor, axis: Any, batch_dims: Any) -> Tensor:
    """The dense gradient of any gather, with the parameters seen as [batch, outer, axis, inner]."""
    if batch_dims < 0:
        batch_dims += ops.rank(indices)
    batch, outer, inner, picks = (
        ops.reduce_prod(sizes)
        for sizes in (
            shape[:batch_dims],
            shape[batch_dims:axis],
            shape[axis:][1:],
            ops.shape(indices)[batch_dims:],
        )
    )
    size = shape[axis]
    rows = ops.reshape(ops.cast(indices, dtypes.int32), [batch, picks]) + ops.range(batch)[:, None] * size
    picked = ops.transpose(ops.reshape(grad, [batch, outer, picks, inner]), [0, 2, 1, 3])
    total = ops.reshape(ops.unsorted_segment_sum(picked, rows, batch * size), [batch, size, outer, inner])
    return ops.reshape(ops.transpose(total, [0, 2, 1, 3]), shape)


def _gather_gradient(op: Operation, grad: Tensor) -> list[Any]:
    params, indices = op.inputs[:2]
    shape = ops.cast(ops.shape(params, out_type=dtypes.int64), dtypes.int32)
    # A negative axis gives a dense gradient even if it is the first, and optimizers tell the two apart.
    if op.type == "Gather" or static_value(op.inputs[2]) == 0:
        return [row_gradient(grad, indices, shape), *[None] * (len(op.inputs) - 1)]
    axis, batch_dims = ops.cast(op.inputs[2], dtypes.int32), op.attrs["batch_dims"]
    if batch_dims < 0:
        batch_dims += ops.rank(indices) if indices.rank is None else indices.rank
    if isinstance(batch_dims, Tensor) or (batch_dims and _gather_axis(op) != batch_dims):
        known = _gather_axis(op)
        return [
            gather_gradient(grad, indices, shape, axis if known is None else known, batch_dims),
            None,
            None,
        ]
    return [_axis_gradient(grad, indices, shape, axis, batch_dims), None, None]


def take(
    params: torch.Tensor, indices: torch.Tensor, axis: int = 0, batch_dims: int = 0, on_gpu: bool = False
) -> torch.Tensor:
    """The kernel of every gather. A negative or too large index is an error, or `on_gpu` gives zeros."""
    sizes, rank = params.shape, params.ndim
    require(-rank <= axis < rank, "Expected axis in the range [{}, {}), but got {}", -rank, rank, axis)
    axis %= rank
    if batch_dims:
        return _take_in_batches(params, indices, axis, batch_dims + indices.ndim * (batch_dims < 0), on_gpu)
    if on_gpu:
        rows = Rows.at(indices, sizes[axis], True)
        picked = rows.zeroed(params.index_select(axis, rows.numbers), axis)
        return picked.reshape(sizes[:axis] + indices.shape + sizes[axis + 1 :])
    try:
        if indices.ndim == 1:
            return params.index_select(axis, indices)
        picked = params.index_select(axis, indices.reshape(-1))
    except (IndexError, RuntimeError):
        check_indices(indices, sizes[axis], advice=_GPU_ADVICE)
        raise
    return picked.view(sizes[:axis] + indices.shape + sizes[axis + 1 :])


def _take_in_batches(
    params: torch.Tensor, indices: torch.Tensor, axis: int, batch_dims: int, on_gpu: bool
) -> torch.Tensor:
    sizes, picks = params.shape, indices.shape[batch_dims:]
    require(
        0 <= batch_dims <= axis, "batch_dims ({}) must be less than or equal to axis ({})", batch_dims, axis
    )
    require(
        sizes[:batch_dims] == indices.shape[:batch_dims],
        "params.shape {} should be equal to indices.shape {} in the first {} axes",
        list(sizes),
        list(indices.shape),
        batch_dims,
    )
    if not on_gpu:
        check_indices(indices, sizes[axis], advice=_GPU_ADVICE)
    numbers, bad = Rows.at(indices, sizes[axis], True) if on_gpu else Rows(indices.long())
    spread = [*sizes[:batch_dims], *[1] * (params.ndim - batch_dims)]
    target = list(sizes)
    spread[axis] = target[axis] = math.prod(picks)
    picked = params.gather(axis, numbers.reshape(spread).expand(target))
    if bad is not None:
        picked = picked.masked_fill(bad.reshape(spread), 0)
    return picked.reshape(sizes[:axis] + picks + sizes[axis + 1 :])


def _gather_on_host(
    params: np.ndarray, indices: np.ndarray, axis: int, *, batch_dims: int, on_gpu: bool
) -> np.ndarray:
    size = params.shape[axis] if -params.ndim <= axis < params.ndim else 0
    inside = indices.size == 0 or 0 <= indices.min() <= indices.max() < size
    if batch_dims or not inside:
        # Position 0 is the zero that a GPU gives for a bad index.
        positions = torch.arange(1, params.size + 1).reshape(params.shape)
        indices = take(positions, to_torch(indices), axis, batch_dims, on_gpu).numpy()
        params, axis = np.concatenate([np.zeros(1, params.dtype), params.ravel()]), 0
    return np.asarray(params.take(indices, axis), params.dtype)


@define_op(
    "GatherV2",
    shape=_gather_shape,
    gradient=_gather_gradient,
    keeps_slices=True,
    effects=PURE,
    host=_gather_on_host,
)
def _gather_kernel(
    params: torch.Tensor, indices: torch.Tensor, axis: int, *, batch_dims: int, on_gpu: bool
) -> torch.Tensor:
    return take(params, indices, axis, batch_dims, on_gpu)


@define_op("Gather", shape=_gather_shape, gradient=_gather_gradient, effects=PURE)
def _old_gather_kernel(params: torch.Tensor, indices: torch.Tensor, *, on_gpu: bool) -> torch.Tensor:
    return take(params, indices, on_gpu=on_gpu)


def _is_resource_variable(params: Any) -> bool:
    is_variable = isinstance(params, VariableLike)
    return is_variable and params.dtype == params.dtype.base_dtype


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: bool | None = None,
    name: str | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices of `params` at `indices` along `axis`, separately for each of `batch_dims` leading axes.

    Whatever `validate_indices` says, a negative or too large index is an error, or on a GPU gives zeros.

    Args:
        params: The table. Its gradient along the first axis is `IndexedSlices`.
        indices: Integers of any shape, which takes the place of `axis` in the result.
        axis: By default the first after the batch's axes.
    """
    axis = batch_dims if axis is None else axis
    if _is_resource_variable(params) and isinstance(axis, int) and axis == 0:
        # This reads some rows without a snapshot of them all.
        return params.sparse_read(indices, name=name)
    return apply_op("GatherV2", [params, indices, axis], name=name, batch_dims=batch_dims)


def batch_gather(params: TensorLike, indices: TensorLike, name: str | None = None) -> Tensor:
    """`gather` with every axis of `indices` but the last as a batch axis."""
    with name_scope(name, "BatchGather", [params, indices]):
        indices = convert_to_tensor(indices, name="indices")
        params = convert_to_tensor(params, name="params")
        if indices.rank is None:
            raise ValueError("batch_gather does not allow indices with unknown shape.")
        if indices.rank == 1:
            params = ops.reshape(params, ops.shape(params))  # This keeps the gradient dense.
        # 1.15 gathers from the flattened rows, so that a bad index reads another example's data.
        return gather(params, indices, batch_dims=indices.rank - 1)


def _gather_nd_shape(op: Operation) -> Dims:
    params, indices = op.inputs[0].dims, with_rank_at_least(op.inputs[1].dims, 1)
    if params is None or indices is None or (depth := indices[-1]) is None:
        return None
    if depth > len(params):
        raise ValueError(f"indices.shape[-1] must be <= params.rank, but saw {depth} and {len(params)}")
    return indices[:-1] + params[depth:]


def gather_nd_gradient(grad: Tensor, indices: Tensor, shape: Tensor) -> Tensor | IndexedSlices:
    """The gradient of `gather_nd` on a tensor of shape `shape`. It is sparse if whole rows were taken."""
    if indices.dims is not None and indices.dims[1:] == (1,):
        return IndexedSlices(grad, ops.squeeze(indices, -1), shape)
    return ops.scatter_nd(indices, grad, shape)


def _gather_nd_gradient(op: Operation, grad: Tensor) -> list[Any]:
    params, indices = op.inputs
    return [gather_nd_gradient(grad, indices, ops.shape(params, out_type=indices.dtype)), None]


@define_op("GatherNd", shape=_gather_nd_shape, gradient=_gather_nd_gradient, effects=PURE)
def take_nd(params: torch.Tensor, indices: torch.Tensor, *, on_gpu: bool) -> torch.Tensor:
    """The kernel of `gather_nd`."""
    rows, depth = Rows.at_coordinates(indices, params.shape, on_gpu, "param shape"), indices.shape[-1]
    rest = params.shape[depth:]
    table = params.reshape(math.prod(params.shape[:depth]), *rest)
    return rows.zeroed(table.index_select(0, rows.numbers)).view(indices.shape[:-1] + rest)


def gather_nd(
    params: TensorLike, indices: TensorLike, name: str | None = None, batch_dims: int = 0
) -> Tensor:
    """The elements or slices of `params` at the coordinates that lie along the last axis of `indices`."""
    if isinstance(batch_dims, Tensor):
        if (known := known_value(batch_dims)) is None:
            raise ValueError(f"batch_dims must be known while the graph is built, but is {batch_dims}")
        if known.size != 1:
            raise TypeError(f"batch_dims must be one int, not {known}")
        batch_dims = known.item()
    if batch_dims == 0:
        return apply_op("GatherNd", [params, indices], name=name)
    with name_scope(name, "BatchGatherND", [params, indices]):
        indices = convert_to_tensor(indices, name="indices")
        params = convert_to_tensor(params, name="params")
        for label, rank in (("indices", indices.rank), ("params", params.rank)):
            if batch_dims < 0 or (rank is not None and batch_dims >= rank):
                raise ValueError(
                    f"batch_dims = {batch_dims} must be less than rank({label}) = {rank}, and >= 0"
                )
        shape = ops.shape(indices, out_type=indices.dtype)
        column = ops.concat([shape[:-1], [1]], 0)
        coordinates = []
        for axis in range(batch_dims):
            line = ops.concat([shape[axis : axis + 1], ops.ones_like(shape[axis + 1 :])], 0)
            coordinates.append(ops.broadcast_to(ops.reshape(ops.range(shape[axis]), line), column))
        return gather_nd(params, ops.concat([*coordinates, indices], -1))


def batch_gather_nd(
    params: TensorLike, indices: TensorLike, batch_dims: int, name: str | None = None
) -> Tensor:
    """`gather_nd`, for each position along the first `batch_dims` axes."""
    return gather_nd(params, indices, name, batch_dims)
