"""Padding with a constant or with a mirror image."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_dims,
    known_value,
    merge_size,
    require,
    with_rank,
)


def known_totals(paddings: Tensor, rank: int) -> Sequence[int | None]:
    """How much each axis grows. Rows that are constant count even if others are computed."""
    rows: Sequence[Any]
    if (amounts := known_value(paddings)) is not None:
        rows = amounts.tolist()
    elif paddings.op.type == "Pack" and paddings.op.attrs["axis"] == 0:
        rows = [known_dims(row) or (None,) for row in paddings.op.inputs]
    else:
        return [None] * rank
    if any(n is not None and n < 0 for row in rows for n in row):
        raise ValueError(f"Paddings must be non-negative, not {rows}")
    return [None if None in row else sum(row) for row in rows]


def _pad_shape(op: Operation, sign: int = 1) -> Dims:
    x, paddings = op.inputs[:2]
    rank, width = with_rank(paddings.dims, 2)
    merge_size(width, 2)
    rank = x.rank if rank is None else rank
    if rank is None:
        return None
    pairs = zip(with_rank(x.dims, rank), known_totals(paddings, rank))
    return tuple(None if n is None or total is None else n + sign * total for n, total in pairs)


def _pairs(paddings: Ints, rank: int) -> list[tuple[int, int]]:
    require(
        len(paddings) == 2 * rank,
        "The first dimension of paddings must be the rank of inputs, {}, but the amounts are {}",
        rank,
        paddings,
    )
    require(min(paddings, default=0) >= 0, "Paddings must be non-negative: {}", paddings)
    return list(zip(paddings[::2], paddings[1::2]))


def _pad_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, paddings = op.inputs[:2]
    before = ops.reshape(ops.slice(paddings, [0, 0], ops.stack([ops.rank(x), 1])), [-1])
    inner = ops.slice(grad, before, ops.shape(x, out_type=paddings.dtype))
    return [inner, *[None] * (len(op.inputs) - 1)]


def pad_with(x: torch.Tensor, paddings: Ints, value: complex = 0) -> torch.Tensor:
    """Pad with a constant, given the amounts before and after each axis as one flat list."""
    last_first = [amount for pair in reversed(_pairs(paddings, x.ndim)) for amount in pair]
    return torch.constant_pad_nd(x, last_first, value) if any(last_first) else x


@define_op("Pad", shape=_pad_shape, gradient=_pad_gradient, effects=PURE)
def _pad_kernel(x: torch.Tensor, paddings: Ints) -> torch.Tensor:
    return pad_with(x, paddings)


@define_op("PadV2", shape=_pad_shape, gradient=_pad_gradient, effects=PURE)
def _pad_v2_kernel(x: torch.Tensor, paddings: Ints, value: torch.Tensor) -> torch.Tensor:
    require(value.ndim == 0, "constant_values must be a scalar. Found: {}", list(value.shape))
    return pad_with(x, paddings, value.item())


def _mirror_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    adjoint = "MirrorPadGrad" if op.type == "MirrorPad" else "MirrorPad"
    return [apply_op(adjoint, [grad, op.inputs[1]], mode=op.attrs["mode"]), None]


def _mirrored_edges(x: torch.Tensor, axis: int, before: int, after: int, mode: str) -> list[torch.Tensor]:
    """Views of the two parts of `x` whose mirror images are the padding."""
    size, skip = x.shape[axis], int(mode == "REFLECT")
    require(
        max(before, after) <= size - skip,
        "paddings must be {} the dimension size: {}, {} against {}",
        "less than" if skip else "no greater than",
        before,
        after,
        size,
    )
    return [x.narrow(axis, skip, before), x.narrow(axis, size - skip - after, after)]


@define_op("MirrorPad", shape=_pad_shape, gradient=_mirror_gradient, effects=PURE)
def mirror_pad_kernel(x: torch.Tensor, paddings: Ints, *, mode: str) -> torch.Tensor:
    for axis, (before, after) in enumerate(_pairs(paddings, x.ndim)):
        head, tail = _mirrored_edges(x, axis, before, after, mode)
        if before or after:
            x = torch.cat([head.flip(axis), x, tail.flip(axis)], axis)
    return x


@define_op(
    "MirrorPadGrad", shape=functools.partial(_pad_shape, sign=-1), gradient=_mirror_gradient, effects=PURE
)
def _mirror_pad_grad_kernel(grad: torch.Tensor, paddings: Ints, *, mode: str) -> torch.Tensor:
    for axis, (before, after) in enumerate(_pairs(paddings, grad.ndim)):
        if before or after:
            head, middle, tail = grad.split([before, grad.shape[axis] - before - after, after], axis)
            grad = middle.clone()
            for edge, image in zip(_mirrored_edges(grad, axis, before, after, mode), (head, tail)):
                edge += image.flip(axis)
    return grad


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: TensorLike = 0,
) -> Tensor:
    """Add `paddings[i] = [before, after]` entries to axis i.

    "SYMMETRIC" mirrors the tensor with its edge, and "REFLECT" without.

    Args:
        tensor: Any tensor.
        paddings: A pair for each axis.
        mode: "CONSTANT", "SYMMETRIC" or "REFLECT".
        constant_values: The scalar that "CONSTANT" pads with.
    """
    mode = mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        return apply_op("MirrorPad", [tensor, paddings], name=name, mode=mode)
    if mode != "CONSTANT":
        raise ValueError(f"Unknown padding mode: {mode}. Use CONSTANT, REFLECT or SYMMETRIC.")
    if np.isscalar(constant_values) and constant_values == 0:
        return apply_op("Pad", [tensor, paddings], name=name)
    return apply_op("PadV2", [tensor, paddings, constant_values], name=name)
