"""Pooling by a ratio that is not a whole number, over randomly placed cells (Graham, 2014)."""

from __future__ import annotations

import math
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import errors, ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    KernelContext,
    define_op,
    known_dims,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.math.nonfinite import without_nan
from evergraph.ops.random import variates
from evergraph.ops.random.philox import WORDS_PER_BLOCK
from evergraph.ops.random.seeds import Stream

_Pooled = tuple[torch.Tensor, np.ndarray, np.ndarray]


def _cell_count(size: int, ratio: float) -> int:
    return math.floor(np.float32(size) / np.float32(ratio))


def _boundaries(size: int, count: int, stream: Stream, pseudo_random: bool) -> np.ndarray:
    """Cut `size` into `count` cells whose widths differ by at most one."""
    width, wider = divmod(size, count)
    if pseudo_random:
        ratio = size / count
        limit = min((width + 2) / ratio - 1, (size + 1 - width) / ratio - (count - 1))
        shift = variates.uniform(stream.reserve(1), 1, dtypes.float64)[0] * limit
        return np.array([0, *np.ceil(ratio * (np.arange(1, count) + shift)) - 1, size], np.int64)
    widths = [width + 1] * wider + [width] * (count - wider)
    words = stream.reserve(-(-count // WORDS_PER_BLOCK)).words(count - 1)
    for here, word in enumerate(words.tolist()):
        there = here + word % (count - here)
        widths[here], widths[there] = widths[there], widths[here]
    return np.cumsum([0, *widths], dtype=np.int64)


def _draw_grid(shape: Sequence[int], context: KernelContext) -> list[np.ndarray]:
    attrs = context.op.attrs
    ratios, seeds = attrs["pooling_ratio"], (attrs["seed"], attrs["seed2"])
    require(len(shape) == len(ratios) == 4, "tensor_in and pooling_ratio must have 4 dimensions")
    if ratios[0] != 1 or ratios[3] != 1:
        raise errors.UnimplementedError.of(
            "Fractional pooling is not supported on the batch or the channels."
        )
    if not attrs["deterministic"]:
        require(not any(seeds), "Both seed and seed2 should be 0 if deterministic is false.")
    elif not any(seeds):
        seeds = context.state(lambda: (secrets.randbits(63), secrets.randbits(63)))
    stream, grid = Stream(*seeds), []
    for size, ratio in zip(shape[1:3], ratios[1:3]):
        count = _cell_count(size, ratio)
        require(0 < count <= size, "pooling_ratio must be between 1 and the size {}, got {}", size, ratio)
        grid.append(_boundaries(size, count, stream, attrs["pseudo_random"]))
    return grid


def _members(
    shape: Sequence[int], grid: Sequence[np.ndarray], overlapping: bool, device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    """The positions in a flattened image of each cell's members, and which of them are real.

    Narrow cells are filled up by repeating their last row or column, which changes no maximum.
    """
    positions, real = [], []
    for size, boundaries in zip(shape[1:3], grid):
        starts, last = boundaries[:-1, None], np.minimum(boundaries[1:, None] - (not overlapping), size - 1)
        steps = starts + np.arange((last - starts).max() + 1)
        positions.append(np.minimum(steps, last))
        real.append(steps <= last)
    flat = positions[0][:, None, :, None] * shape[2] + positions[1][None, :, None, :]
    mask = real[0][:, None, :, None] & real[1][None, :, None, :]
    return torch.tensor(flat, device=device).flatten(2), torch.tensor(mask, device=device).flatten(2)


def _divide(total: torch.Tensor, count: torch.Tensor) -> torch.Tensor:
    return total.div(count, rounding_mode=None if total.is_floating_point() else "trunc").to(total.dtype)


def _shape(op: Operation) -> list[Dims]:
    ratios = op.attrs["pooling_ratio"]
    if len(ratios) != 4:
        raise ValueError(f"pooling_ratio field must specify 4 dimensions, got {ratios}")
    dims = tuple(
        size and _cell_count(size, ratio) for size, ratio in zip(with_rank(op.inputs[0].dims, 4), ratios)
    )
    # There is one boundary more than there are cells, but these are the sizes that TensorFlow declares.
    return [dims, dims[1:2], dims[2:3]]


def _max_gradient(op: Operation, grad: Tensor, *_: Tensor | None) -> list[Tensor | None]:
    inputs = [op.inputs[0], op.outputs[0], grad, *op.outputs[1:]]
    return [apply_op("FractionalMaxPoolGrad", inputs, overlapping=op.attrs["overlapping"])]


# TensorFlow's rule makes each sequence of boundaries one too short.
@define_op("FractionalMaxPool", shape=_shape, gradient=_max_gradient, effects=Effect.DRAWS, sure_shape=False)
def _max_kernel(value: torch.Tensor, *, overlapping: bool, context: KernelContext) -> _Pooled:
    rows, columns = grid = _draw_grid(value.shape, context)
    positions, _ = _members(value.shape, grid, overlapping, value.device)
    if value.is_floating_point():
        value = without_nan(value, torch.finfo(value.dtype).min)
    return value.flatten(1, 2)[:, positions].amax(3), rows, columns


@define_op("FractionalMaxPoolGrad", shape=shape_of_input(0), gradient=UNDEFINED, effects=PURE)
def _max_grad_kernel(
    value: torch.Tensor, _: torch.Tensor, grad: torch.Tensor, *grid: np.ndarray, overlapping: bool
) -> torch.Tensor:
    positions, _ = _members(value.shape, grid, overlapping, value.device)
    members = value.flatten(1, 2)[:, positions]
    # NaN wins only as a cell's first member.
    best = without_nan(members, -math.inf).argmax(3).masked_fill_(members[:, :, :, 0].isnan(), 0)
    winners = positions.expand(len(value), -1, -1, -1).gather(3, best)
    result = grad.new_zeros(value.shape)
    result.flatten(1, 2).scatter_add_(1, winners.flatten(1, 2), grad.flatten(1, 2))
    return result


def _avg_gradient(op: Operation, grad: Tensor, *_: Tensor | None) -> list[Tensor | None]:
    x = op.inputs[0]
    inputs = [
        x.dims if x.shape.is_fully_defined() else ops.shape(x, out_type=dtypes.int64),
        grad,
        *op.outputs[1:],
    ]
    return [apply_op("FractionalAvgPoolGrad", inputs, overlapping=op.attrs["overlapping"])]


@define_op("FractionalAvgPool", shape=_shape, gradient=_avg_gradient, effects=Effect.DRAWS, sure_shape=False)
def _avg_kernel(value: torch.Tensor, *, overlapping: bool, context: KernelContext) -> _Pooled:
    rows, columns = grid = _draw_grid(value.shape, context)
    positions, real = _members(value.shape, grid, overlapping, value.device)
    totals = value.flatten(1, 2)[:, positions].masked_fill_(~real[..., None], 0).sum(3, dtype=value.dtype)
    return _divide(totals, real.sum(2, keepdim=True)), rows, columns


@define_op(
    "FractionalAvgPoolGrad",
    shape=lambda op: with_rank(known_dims(op.inputs[0]), 4),
    gradient=UNDEFINED,
    effects=PURE,
)
def _avg_grad_kernel(shape: Ints, grad: torch.Tensor, *grid: np.ndarray, overlapping: bool) -> torch.Tensor:
    positions, real = _members(shape, grid, overlapping, grad.device)
    shares = _divide(grad, real.sum(2, keepdim=True)).unsqueeze(3) * real[..., None]
    result = grad.new_zeros(shape)
    result.flatten(1, 2).index_add_(1, positions.flatten(), shares.flatten(1, 3))
    return result


def fractional_max_pool(
    value: TensorLike,
    pooling_ratio: Sequence[float],
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """The maximum of each cell, and the boundaries of the rows and of the columns."""
    cells = {"pooling_ratio": pooling_ratio, "pseudo_random": pseudo_random, "overlapping": overlapping}
    return apply_op(
        "FractionalMaxPool", [value], name, deterministic=deterministic, seed=seed, seed2=seed2, **cells
    )


def fractional_avg_pool(
    value: TensorLike,
    pooling_ratio: Sequence[float],
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """The mean of each cell, and the boundaries of the rows and of the columns."""
    cells = {"pooling_ratio": pooling_ratio, "pseudo_random": pseudo_random, "overlapping": overlapping}
    return apply_op(
        "FractionalAvgPool", [value], name, deterministic=deterministic, seed=seed, seed2=seed2, **cells
    )
