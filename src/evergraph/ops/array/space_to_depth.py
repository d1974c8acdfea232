"""Ops that trade square blocks of an image for channels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.array.reshaping import divide_evenly
from evergraph.ops.core import PURE, define_op, with_rank

_INVERSES = {"SpaceToDepth": "DepthToSpace", "DepthToSpace": "SpaceToDepth"}


def _moved_dims(dims: Sequence[Any], block: int, data_format: str, to_depth: bool) -> tuple[Any, ...]:
    if data_format not in ("NHWC", "NCHW"):
        raise NotImplementedError(f"evergraph does not have the data format {data_format}. Use NHWC or NCHW.")
    if len(dims) != 4:
        raise ValueError(f"Input rank should be: 4 instead of: {len(dims)}")
    result = []
    for size, axis in zip(dims, data_format):
        factor = {"N": 1, "C": block * block}.get(axis, block)
        grows = (axis == "C") == to_depth
        result.append(None if size is None else size * factor if grows else divide_evenly(size, factor))
    return tuple(result)


def _shape(op: Operation) -> Dims:
    dims = with_rank(op.inputs[0].dims, 4)
    return _moved_dims(dims, op.attrs["block_size"], op.attrs["data_format"], op.type == "SpaceToDepth")


def _gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    attrs = {key: op.attrs[key] for key in ("block_size", "data_format")}
    return [apply_op(_INVERSES[op.type], [grad], **attrs)]


@define_op("SpaceToDepth", shape=_shape, gradient=_gradient, effects=PURE)
def _space_to_depth_kernel(x: torch.Tensor, *, block_size: int, data_format: str) -> torch.Tensor:
    sizes = _moved_dims(x.shape, block_size, data_format, to_depth=True)
    if data_format == "NHWC":
        blocks = x.unflatten(2, (sizes[2], block_size)).unflatten(1, (sizes[1], block_size))
        return blocks.transpose(2, 3).reshape(sizes)
    blocks = x.unflatten(3, (sizes[3], block_size)).unflatten(2, (sizes[2], block_size))
    return blocks.permute(0, 3, 5, 1, 2, 4).reshape(sizes)


@define_op("DepthToSpace", shape=_shape, gradient=_gradient, effects=PURE)
def _depth_to_space_kernel(x: torch.Tensor, *, block_size: int, data_format: str) -> torch.Tensor:
    sizes = _moved_dims(x.shape, block_size, data_format, to_depth=False)
    if data_format == "NHWC":
        return x.unflatten(3, (block_size, block_size, sizes[3])).transpose(2, 3).reshape(sizes)
    return x.unflatten(1, (block_size, block_size, sizes[1])).permute(0, 3, 4, 1, 5, 2).reshape(sizes)


def space_to_depth(
    input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """Move each square block of pixels into the channels of one pixel, ordered by row, column and channel."""
    return apply_op("SpaceToDepth", [input], name=name, block_size=block_size, data_format=data_format)


def depth_to_space(
    input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """The inverse of `space_to_depth`."""
    return apply_op("DepthToSpace", [input], name=name, block_size=block_size, data_format=data_format)
