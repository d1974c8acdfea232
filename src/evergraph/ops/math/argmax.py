"""Where the largest and smallest elements are."""

from __future__ import annotations

from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, dtypes, renamed
from evergraph.ops.core import PURE, define_op, known_value, require, with_rank
from evergraph.ops.math.elementwise import Kernel
from evergraph.ops.math.nonfinite import without_nan


def _index_shape(op: Operation) -> Dims:
    dims, axis = op.inputs[0].dims, known_value(op.inputs[1])
    with_rank(op.inputs[1].dims, 0)
    if dims is None:
        return None
    rank = len(dims)
    if rank <= 1:
        return ()
    if axis is None:
        return (None,) * (rank - 1)
    if not -rank <= axis < rank:
        raise ValueError(
            f"Dimension ({axis}) must be in the range [{-rank}, {rank}) for an input of rank {rank}"
        )
    return tuple(size for position, size in enumerate(dims) if position != axis % rank)


def _define_search(op_type: str, search: Kernel, sign: int) -> None:
    @define_op(op_type, shape=_index_shape, gradient=None, effects=PURE)
    def kernel(x: torch.Tensor, axis: int, *, output_type: torch.dtype) -> torch.Tensor:
        require(
            -x.ndim <= axis < x.ndim,
            "Expected dimension in the range [{}, {}), but got {}",
            -x.ndim,
            x.ndim,
            axis,
        )
        require(x.shape[axis] > 0, "Reduction axis {} is empty in shape {}", axis, list(x.shape))
        if x.is_floating_point():
            x = without_nan(x, -sign * torch.finfo(x.dtype).max)
        return search(x, axis).indices.to(output_type)


_define_search("ArgMax", torch.max, 1)
_define_search("ArgMin", torch.min, -1)


def arg_max(
    input: TensorLike, dimension: TensorLike, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """`argmax` under its first name."""
    return apply_op("ArgMax", [input, dimension], name=name, output_type=output_type)


def arg_min(
    input: TensorLike, dimension: TensorLike, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """`argmin` under its first name."""
    return apply_op("ArgMin", [input, dimension], name=name, output_type=output_type)


def argmax(
    input: TensorLike,
    axis: TensorLike = None,
    name: str | None = None,
    dimension: TensorLike = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    """The index of the first largest element along `axis`, which defaults to 0.

    Args:
        input: Any real tensor.
        axis, dimension: The axis that is searched and dropped, in its present and its older spelling.
        output_type: int64 or int32.
    """
    axis = renamed("axis", axis, "dimension", dimension)
    return arg_max(input, 0 if axis is None else axis, output_type, name)


def argmin(
    input: TensorLike,
    axis: TensorLike = None,
    name: str | None = None,
    dimension: TensorLike = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    """The index of the first smallest element along `axis`, which defaults to 0."""
    axis = renamed("axis", axis, "dimension", dimension)
    return arg_min(input, 0 if axis is None else axis, output_type, name)
