"""Ops that deal slices out to several tensors, and put them back together."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.array.bounds import check_indices
from evergraph.ops.array.replacing import replace_rows
from evergraph.ops.core import PURE, define_op, known_value, require, with_rank_at_least
from evergraph.ops.core.transfers import beside


def _slice_dims(data: Tensor, labels: Tensor) -> Dims:
    """The shape of the slices of `data`, which `labels` has one entry for each of."""
    if labels.rank is None or data.dims is None:
        return None
    with_rank_at_least(data.dims, labels.rank)
    merge_dims(data.dims[: labels.rank], labels.dims)
    return data.dims[labels.rank :]


def _slices(data: Any, labels: Any) -> Any:
    """`data` with the axes of `labels` flattened into one."""
    require(
        data.shape[: labels.ndim] == labels.shape,
        "data.shape must start with the shape of its partitions or indices, got {} and {}",
        list(data.shape),
        list(labels.shape),
    )
    return data.reshape(len(labels.reshape(-1)), *data.shape[labels.ndim :])


def _partition_shape(op: Operation) -> list[Dims]:
    dims = _slice_dims(*op.inputs)
    return [None if dims is None else (None, *dims)] * op.attrs["num_partitions"]


def _partition_gradient(op: Operation, *grads: Tensor) -> list[Tensor | None]:
    data, partitions = op.inputs
    shape = ops.shape(partitions)
    places = dynamic_partition(ops.reshape(ops.range(ops.reduce_prod(shape)), shape), partitions, len(grads))
    return [ops.reshape(dynamic_stitch(places, list(grads)), ops.shape(data)), None]


@define_op(
    "DynamicPartition", shape=_partition_shape, gradient=_partition_gradient, effects=PURE, host_inputs=(1,)
)
def _partition_kernel(
    data: torch.Tensor, partitions: torch.Tensor, *, num_partitions: int
) -> list[torch.Tensor]:
    rows, labels = _slices(data, partitions), partitions.reshape(-1)
    check_indices(partitions, num_partitions, "partitions")
    counts = torch.bincount(labels, minlength=num_partitions)
    order = beside(labels.argsort(stable=True), data)
    return list(rows.index_select(0, order).split_with_sizes(counts.tolist()))


def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deal the slices of `data`, in order, to the outputs that `partitions` names."""
    return apply_op("DynamicPartition", [data, partitions], name=name, num_partitions=num_partitions)


def _stitch_shape(op: Operation) -> Dims:
    count = op.attrs["N"]
    indices, data = op.inputs[:count], op.inputs[count:]
    dims = functools.reduce(merge_dims, map(_slice_dims, data, indices))
    if dims is None:
        return None
    places = [value for x in indices if (value := known_value(x)) is not None]
    size = max(int(value.max(initial=-1)) for value in places) + 1 if len(places) == count else None
    return (size, *dims)


def _stitch_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    count = op.attrs["N"]
    return [None] * count + [ops.gather(grad, indices) for indices in op.inputs[:count]]


def _stitched_size(indices: list[Any]) -> int:
    filled = [x for x in indices if 0 not in x.shape]
    lowest = min((int(x.min()) for x in filled), default=0)
    require(lowest >= 0, "The index {} is out of range: indices cannot be negative", lowest)
    return max((int(x.max()) + 1 for x in filled), default=0)


def _stitch_on_host(indices: list[np.ndarray], data: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate(list(map(_slices, data, indices)))
    result = np.full(
        (_stitched_size(indices), *rows.shape[1:]), b"" if rows.dtype == object else 0, rows.dtype
    )
    result[np.concatenate([x.reshape(-1) for x in indices])] = rows
    return result


def _stitch_kernel(indices: list[torch.Tensor], data: list[torch.Tensor]) -> torch.Tensor:
    result = data[0].new_zeros(_stitched_size(indices), *data[0].shape[indices[0].ndim :])
    for places, part in zip(indices, data):
        replace_rows(result, beside(places.reshape(-1).long(), part), _slices(part, places))
    return result


for _type in ("DynamicStitch", "ParallelDynamicStitch"):
    define_op(
        _type,
        shape=_stitch_shape,
        gradient=_stitch_gradient,
        effects=PURE,
        host=_stitch_on_host,
        host_inputs=(0,),
    )(_stitch_kernel)


def dynamic_stitch(indices: list[TensorLike], data: list[TensorLike], name: str | None = None) -> Tensor:
    """Put the slices of each `data[i]` at the rows `indices[i]` of one tensor. Later entries win."""
    return apply_op("DynamicStitch", [indices, data], name=name)
