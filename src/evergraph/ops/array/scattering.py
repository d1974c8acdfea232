"""Ops that write slices at coordinates, into zeros or into a copy of a tensor."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.array.bounds import Rows
from evergraph.ops.array.replacing import replace_rows
from evergraph.ops.core import PURE, Ints, Value, define_op, known_dims, require
from evergraph.ops.core.adapters import WIDER
from evergraph.ops.core.values import torch_dtype


def _check_updates(target: Dims, indices: Dims, updates: Dims) -> None:
    if target is None or not indices or indices[-1] is None:
        return
    if 0 in target and all(dims and None not in dims and 0 not in dims for dims in (indices, updates)):
        raise ValueError(f"Indices and updates specified for empty output shape {target}")
    try:
        merge_dims(updates, indices[:-1] + target[indices[-1] :])
    except ValueError:
        raise ValueError(
            f"The outer {len(indices) - 1} dimensions of indices.shape={indices} must start "
            f"updates.shape={updates}. The inner {len(target[indices[-1] :])} dimensions of "
            f"output.shape={target} must end it."
        ) from None


def _as_rows(
    target: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, on_gpu: bool
) -> tuple[torch.Tensor, Rows, torch.Tensor]:
    """A view of a contiguous target with one row for each coordinate, the rows to write, and the updates."""
    rows, depth = Rows.at_coordinates(indices, target.shape, on_gpu), indices.shape[-1]
    rest = target.shape[depth:]
    require(
        updates.shape == indices.shape[:-1] + rest,
        "Must have updates.shape = indices.shape[:-1] + shape[indices.shape[-1]:], "
        "got updates.shape: {}, indices.shape: {}, shape: {}",
        list(updates.shape),
        list(indices.shape),
        list(target.shape),
    )
    table = target.view(math.prod(target.shape[:depth]), *rest)
    return table, rows, updates.reshape(len(rows.numbers), *rest)


def add_at(
    target: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, on_gpu: bool = False
) -> torch.Tensor:
    """Add `updates` at the coordinates `indices` of the contiguous `target`, in place."""
    table, rows, updates = _as_rows(target, indices, updates, on_gpu)
    table.index_add_(0, rows.numbers, rows.zeroed(updates))
    return target


def _scatter_nd_shape(op: Operation) -> Dims:
    indices, updates, shape = op.inputs
    dims = known_dims(shape)
    _check_updates(dims, indices.dims, updates.dims)
    return dims


def _scatter_nd_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, ops.gather_nd(grad, op.inputs[0]), None]


@define_op("ScatterNd", shape=_scatter_nd_shape, gradient=_scatter_nd_gradient, effects=PURE)
def _scatter_nd_kernel(
    indices: torch.Tensor, updates: Value, shape: Ints, *, T: DType, on_gpu: bool
) -> Value:
    if isinstance(updates, torch.Tensor):
        wide = updates.to(torch_dtype(WIDER[T])) if T in WIDER else updates
        return add_at(wide.new_zeros(shape), indices, wide, on_gpu).to(updates.dtype)
    # Strings that meet are joined.
    places = torch.arange(math.prod(shape)).reshape(shape)
    table, rows, _ = _as_rows(places, indices.cpu(), torch.empty(updates.shape), False)
    joined = np.full(places.numel(), b"", object)
    np.add.at(joined, table[rows.numbers].numpy().ravel(), updates.ravel())
    return joined.reshape(shape)


def scatter_nd(
    indices: TensorLike, updates: TensorLike, shape: TensorLike, name: str | None = None
) -> Tensor:
    """Zeros of shape `shape` with `updates` added at the coordinates `indices`."""
    return apply_op("ScatterNd", [indices, updates, shape], name=name)


def _tensor_scatter_shape(op: Operation) -> Dims:
    _check_updates(*(x.dims for x in op.inputs))
    return op.inputs[0].dims


def _tensor_scatter_gradient(op: Operation, grad: Tensor) -> list[Any]:
    _, indices, updates = op.inputs
    picked = ops.gather_nd(grad, indices)
    grad = grad if op.type == "ScatterNdNonAliasingAdd" else ops.identity(grad)
    if op.type == "TensorScatterUpdate":
        grad = tensor_scatter_update(grad, indices, ops.zeros_like(updates))
    return [grad, None, -picked if op.type == "TensorScatterSub" else picked]


def _copy(x: torch.Tensor) -> torch.Tensor:
    return x.clone(memory_format=torch.contiguous_format)


def _tensor_scatter_add_kernel(
    x: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, *, on_gpu: bool
) -> torch.Tensor:
    return add_at(_copy(x), indices, updates, on_gpu)


def _tensor_scatter_sub_kernel(
    x: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, *, on_gpu: bool
) -> torch.Tensor:
    return add_at(_copy(x), indices, -updates, on_gpu)


def _tensor_scatter_update_kernel(
    x: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, *, on_gpu: bool
) -> torch.Tensor:
    table, rows, updates = _as_rows(_copy(x), indices, updates, on_gpu)
    return replace_rows(table, *rows.for_replacing(table, updates)).view(x.shape)


for _type, _kernel in {
    "TensorScatterAdd": _tensor_scatter_add_kernel,
    "ScatterNdNonAliasingAdd": _tensor_scatter_add_kernel,
    "TensorScatterSub": _tensor_scatter_sub_kernel,
    "TensorScatterUpdate": _tensor_scatter_update_kernel,
}.items():
    define_op(_type, shape=_tensor_scatter_shape, gradient=_tensor_scatter_gradient, effects=PURE)(_kernel)


def tensor_scatter_add(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """A copy of `tensor` with `updates` added at the coordinates `indices`."""
    return apply_op("TensorScatterAdd", [tensor, indices, updates], name=name)


def tensor_scatter_sub(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """A copy of `tensor` with `updates` subtracted at the coordinates `indices`."""
    return apply_op("TensorScatterSub", [tensor, indices, updates], name=name)


def tensor_scatter_update(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """A copy of `tensor` that holds `updates` at the coordinates `indices`."""
    return apply_op("TensorScatterUpdate", [tensor, indices, updates], name=name)
