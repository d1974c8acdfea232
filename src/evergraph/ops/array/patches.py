"""Ops that copy each window of an image or a volume into the channels of one position."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, SparseTensor, Tensor, TensorLike, apply_op, dtypes, renamed
from evergraph.ops.array.padding import pad_with
from evergraph.ops.core import PURE, Ints, define_op, with_rank

_ATTRS = ("ksizes", "strides", "rates", "padding")


def _window_count(size: int, span: int, stride: int, padding: str) -> int:
    if padding == "SAME":
        return -(-size // stride)
    if size < span - stride:
        raise ValueError(f"Computed output size would be negative: a window of {span} in an axis of {size}")
    return (size - span) // stride + 1


def _shape(op: Operation) -> Dims:
    rank = 4 if op.type == "ExtractImagePatches" else 5
    ksizes, strides, rates = (op.attrs.get(key, [1] * rank) for key in _ATTRS[:3])
    for key, values in zip(_ATTRS, (ksizes, strides, rates)):
        if len(values) != rank or min(values) < 1:
            raise ValueError(f"{op.type} requires {rank} positive values in {key}, but got {values}")
    batch, *space, channels = with_rank(op.inputs[0].dims, rank)
    counts = [
        None
        if size is None or None in space
        else _window_count(size, (k - 1) * rate + 1, stride, op.attrs["padding"])
        for size, k, stride, rate in zip(space, ksizes[1:], strides[1:], rates[1:])
    ]
    return (batch, *counts, None if channels is None else channels * math.prod(ksizes[1:-1]))


def _gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """A product with the sparse matrix that has a 1 where a position of the input goes to one of a patch."""
    x, window = op.inputs[0], list(op.attrs["ksizes"][1:-1])
    rank = len(window)
    # TensorFlow takes the sizes of volumes from their static shape.
    is_static = rank == 3 and x.dims is not None and None not in x.dims[1:-1]
    shape = ops.shape(x, out_type=dtypes.int32 if is_static else dtypes.int64)
    batch, channels = shape[0], shape[rank + 1]

    def extent(tensor: Tensor, sizes: Callable[[], Tensor]) -> list[Any]:
        if is_static:
            return tensor.shape.as_list()[1:-1]
        running = sizes()
        return [running[axis + 1] for axis in range(rank)]

    space = extent(x, lambda: shape)
    # The patches of an image of position numbers tell where each entry came from; the padding gives 0.
    rows = 1 + functools.reduce(operator.mul, space)
    numbers = ops.reshape(ops.range(1, rows, dtype=dtypes.int64), [1, *space, 1])
    sources = apply_op(op.type, [numbers], **{key: op.attrs[key] for key in _ATTRS if key in op.attrs})
    counts = extent(op.outputs[0], lambda: ops.shape(op.outputs[0], out_type=dtypes.int64))
    columns = functools.reduce(operator.mul, counts + window)
    targets = ops.reshape(ops.range(columns, dtype=dtypes.int64), [1, *counts, math.prod(window)])
    pairs = ops.reshape(ops.concat([ops.expand_dims(sources, -1), ops.expand_dims(targets, -1)], -1), [-1, 2])
    routes = SparseTensor(pairs, ops.ones([columns], grad.dtype), [rows, columns])
    routes = ops.sparse.slice(routes, [1, 0], [rows - 1, columns])
    entries = ops.reshape(grad, [batch, *counts, *window, channels])
    entries = ops.transpose(entries, [*range(1, 2 * rank + 1), 0, 2 * rank + 1])
    total = ops.sparse.sparse_dense_matmul(routes, ops.reshape(entries, [columns, batch * channels]))
    return [ops.transpose(ops.reshape(total, [*space, batch, channels]), [rank, *range(rank), rank + 1])]


@define_op("ExtractImagePatches", shape=_shape, gradient=_gradient, effects=PURE)
def _patches_kernel(
    x: torch.Tensor, *, ksizes: Ints, strides: Ints, rates: Ints, padding: str
) -> torch.Tensor:
    if any(values[0] != 1 or values[-1] != 1 for values in (ksizes, strides, rates)):
        raise ValueError(
            "Only spatial axes have windows: ksizes, strides and rates must start and end with 1"
        )
    rank = len(ksizes)
    spans = [(k - 1) * rate + 1 for k, rate in zip(ksizes, rates)]
    counts = [_window_count(*axis, padding) for axis in zip(x.shape, spans, strides)]
    if 0 in counts:
        return x.new_zeros(*counts[:-1], counts[-1] * math.prod(ksizes))
    missing = [
        max((n - 1) * stride + span - size, 0)
        for n, stride, span, size in zip(counts, strides, spans, x.shape)
    ]
    x = pad_with(x, [amount for total in missing for amount in (total // 2, total - total // 2)])
    for axis in range(1, rank - 1):
        x = x.unfold(axis, spans[axis], strides[axis])[..., :: rates[axis]]
    return x.movedim(rank - 1, -1).flatten(rank - 1)


@define_op("ExtractVolumePatches", shape=_shape, gradient=_gradient, effects=PURE)
def _volume_patches_kernel(x: torch.Tensor, *, ksizes: Ints, strides: Ints, padding: str) -> torch.Tensor:
    return _patches_kernel(x, ksizes=ksizes, strides=strides, rates=[1] * 5, padding=padding)


def extract_patches(
    images: TensorLike, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """Each window of NHWC images as the channels of one pixel, ordered by row, column and channel."""
    return apply_op(
        "ExtractImagePatches",
        [images],
        name=name,
        ksizes=sizes,
        strides=strides,
        rates=rates,
        padding=padding,
    )


def extract_image_patches(
    images: TensorLike,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    """`extract_patches` under its older name, where `sizes` may be called `ksizes`."""
    return extract_patches(images, renamed("sizes", sizes, "ksizes", ksizes), strides, rates, padding, name)


def extract_volume_patches(
    input: TensorLike, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """Each window of NDHWC volumes as the channels of one position."""
    return apply_op(
        "ExtractVolumePatches", [input], name=name, ksizes=ksizes, strides=strides, padding=padding
    )
