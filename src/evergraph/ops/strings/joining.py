"""Joining strings."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.core import define_op, require


def _string_join_shape(op: Operation) -> Dims:
    others = [tensor.dims for tensor in op.inputs if tensor.dims != ()]
    return functools.reduce(merge_dims, others) if others else ()


@define_op("StringJoin", shape=_string_join_shape, gradient=None)
def _string_join_kernel(inputs: list[np.ndarray], *, separator: str) -> np.ndarray:
    shapes = {strings.shape for strings in inputs if strings.ndim}
    require(len(shapes) <= 1, "Input shapes do not match: {}", sorted(shapes))
    glue, parts = separator.encode(), np.broadcast_arrays(*inputs)
    joined = [glue.join(strings) for strings in zip(*(part.flat for part in parts))]
    return np.array(joined, object).reshape(parts[0].shape)


def string_join(inputs: Sequence[TensorLike], separator: str = "", name: str | None = None) -> Tensor:
    """Join tensors of one shape element by element. A scalar takes part in every element."""
    return apply_op("StringJoin", [inputs], name, separator=separator)
