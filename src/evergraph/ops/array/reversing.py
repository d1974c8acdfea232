"""Ops that reverse or rotate the elements along some axes."""

from __future__ import annotations

import statistics

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims, renamed
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_value,
    merge_size,
    require,
    same_shape,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.core.transfers import beside


def _self_adjoint(op: Operation, grad: Tensor) -> list[Tensor | None]:
    attrs = {key: op.attrs[key] for key in ("seq_dim", "batch_dim") if key in op.attrs}
    return [apply_op(op.type, [grad, op.inputs[1]], **attrs), None]


def _check_axes(axes: Ints, rank: int) -> None:
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"'axis' = {axes} is out of valid range [{-rank}, {rank})")
    if len({axis % rank for axis in axes}) < len(axes):
        raise ValueError(
            f"axis {statistics.mode(axis % rank for axis in axes)} specified more than once: {axes}"
        )


def _reverse_shape(op: Operation) -> Dims:
    x, axis = op.inputs
    with_rank(axis.dims, 1)
    if x.rank is not None and (axes := known_value(axis)) is not None:
        _check_axes(axes.tolist(), x.rank)
    return x.dims


def _reverse_on_host(x: np.ndarray, axes: Ints) -> np.ndarray:
    # TensorFlow's kernel does not look at the axes for a scalar.
    if not x.ndim:
        return x
    _check_axes(axes, x.ndim)
    return np.flip(x, tuple(axes)).copy() if axes else x


@define_op("ReverseV2", shape=_reverse_shape, gradient=_self_adjoint, effects=PURE, host=_reverse_on_host)
def _reverse_kernel(x: torch.Tensor, axes: Ints) -> torch.Tensor:
    if not x.ndim:
        return x
    _check_axes(axes, x.ndim)
    return x.flip(axes)


@define_op("Reverse", shape=same_shape, gradient=_self_adjoint, effects=PURE)
def _old_reverse_kernel(x: torch.Tensor, flags: np.ndarray) -> torch.Tensor:
    require(flags.shape == (x.ndim,), "'dims' must have one value for each of {} axes, got {}", x.ndim, flags)
    return x.flip(np.flatnonzero(flags).tolist())


def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Reverse `tensor` along each axis in the vector `axis`."""
    return apply_op("ReverseV2", [tensor, axis], name=name)


def _reverse_sequence_shape(op: Operation) -> Dims:
    dims, count = op.inputs[0].dims, vector_length(op.inputs[1])
    if dims is None:
        return None
    for attr in ("batch_dim", "seq_dim"):
        if op.attrs[attr] >= len(dims):
            raise ValueError(f"{attr} must be < input rank: {op.attrs[attr]} vs. {len(dims)}")
    sizes = list(dims)
    sizes[op.attrs["batch_dim"]] = merge_size(sizes[op.attrs["batch_dim"]], count)
    return tuple(sizes)


@define_op(
    "ReverseSequence", shape=_reverse_sequence_shape, gradient=_self_adjoint, effects=PURE, host_inputs=(1,)
)
def _reverse_sequence_kernel(
    x: torch.Tensor, lengths: torch.Tensor, *, seq_dim: int, batch_dim: int
) -> torch.Tensor:
    require(seq_dim != batch_dim, "batch_dim == seq_dim == {}", seq_dim)
    batch, steps = x.shape[batch_dim], x.shape[seq_dim]
    require(lengths.shape == (batch,), "len(seq_lens) != input.dims({}), which is {}", batch_dim, batch)
    if batch:
        shortest, longest = (int(n) for n in lengths.aminmax())
        require(shortest >= 0, "seq_lens has {} < 0", shortest)
        require(longest <= steps, "seq_lens has {} > input.dims({}), which is {}", longest, seq_dim, steps)
    rows, positions = (torch.arange(n, device=x.device) for n in (batch, steps))
    mirrored = beside(lengths, x).unsqueeze(1) - 1 - positions
    sources = torch.where(mirrored >= 0, mirrored, positions)
    axes = (batch_dim, seq_dim)
    return x.movedim(axes, (0, 1))[rows.unsqueeze(1), sources].movedim((0, 1), axes)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps of each sequence i, and leave its padding in place."""
    return apply_op(
        "ReverseSequence",
        [input, seq_lengths],
        name=name,
        seq_dim=renamed("seq_axis", seq_axis, "seq_dim", seq_dim),
        batch_dim=renamed("batch_axis", batch_axis, "batch_dim", batch_dim),
    )


def _roll_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [roll(grad, -op.inputs[1], op.inputs[2]), None, None]


def _roll_shape(op: Operation) -> Dims:
    x, shift, axis = op.inputs
    if (rank := max(shift.rank or 0, axis.rank or 0)) > 1:
        raise ValueError(f"Shape must be at most rank 1 but is rank {rank}")
    merge_dims(shift.dims, axis.dims)
    return with_rank_at_least(x.dims, 1)


@define_op("Roll", shape=_roll_shape, gradient=_roll_gradient, effects=PURE)
def _roll_kernel(x: torch.Tensor, shifts: Ints, axes: Ints) -> torch.Tensor:
    require(x.ndim > 0, "input must be 1-D or higher")
    require(all(-x.ndim <= axis < x.ndim for axis in axes), "axis {} is out of range", axes)
    require(len(shifts) == len(axes), "shift and axis must have the same size, got {} and {}", shifts, axes)
    return x.roll(shifts, axes) if axes else x


def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Move the elements `shift` places along `axis`; those that fall off the end return at the start."""
    return apply_op("Roll", [input, shift, axis], name=name)
