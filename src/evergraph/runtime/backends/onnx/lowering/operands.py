"""What lowerings ask of their operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.nodes import Unsupported, value_of

# A Python integer if it is known, or else an int32 scalar. Arithmetic works on both.
Size = Any


def known(tensor: Tensor, what: str) -> Any:
    """A constant operand, as Python numbers."""
    if (value := value_of(tensor)) is None:
        raise Unsupported(f"needs its {what} to be constant")
    return value.tolist()


def rank_of(tensor: Tensor) -> int:
    if tensor.dims is None:
        raise Unsupported("needs to know its operand's rank: give the shapes of the inputs")
    return len(tensor.dims)


def length_of(vector: Tensor, what: str) -> int:
    if not vector.dims or vector.dims[0] is None:
        raise Unsupported(f"needs to know the length of its {what}")
    return vector.dims[0]


def axis_of(axis: Tensor, x: Tensor) -> int:
    """A constant axis of `x`, counted from the front if the rank is known."""
    value = int(np.ravel(known(axis, "axis"))[0])
    return value % x.rank if x.rank else value


def as_size(scalar: Tensor) -> Size:
    return (
        ops.cast(ops.reshape(scalar, []), dtypes.int32)
        if (value := value_of(scalar)) is None
        else value.item()
    )


def size_of(x: Tensor, axis: int) -> Size:
    size = None if x.dims is None else x.dims[axis]
    return ops.shape(x)[axis] if size is None else size


def sizes_of(x: Tensor) -> list[Size]:
    return [size_of(x, axis) for axis in range(rank_of(x))]


def vector(sizes: Sequence[Size]) -> Tensor:
    return ops.stack(sizes) if sizes else ops.constant([], dtypes.int32)


def reshaped(x: Tensor, *sizes: Size) -> Tensor:
    return ops.reshape(x, vector(sizes))


def with_trailing_axes(x: Tensor, count: int) -> Tensor:
    return x[(..., *[None] * count)] if count else x


def lowest(b: Builder, dtype: DType) -> Tensor:
    return b.constant(dtype.min, dtype)
