"""Operations on the bits of integers."""

from __future__ import annotations

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.math.elementwise import (
    BinaryBuilder,
    UnaryBuilder,
    binary,
    define_binary,
    define_unary,
    unary,
)


def _distance(y: np.ndarray) -> np.ndarray:
    return np.clip(y, 0, 8 * y.itemsize - 1).astype(y.dtype)


# These three depend on the exact width and sign, and torch lacks them for the wide unsigned types.
def _left_shift_kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x << _distance(y)


def _right_shift_kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x >> _distance(y)


def _population_count_kernel(x: np.ndarray) -> np.ndarray:
    return np.unpackbits(np.array(x)[..., None].view(np.uint8), axis=-1).sum(-1, np.uint8)


define_binary("BitwiseAnd", torch.bitwise_and, None)
define_binary("BitwiseOr", torch.bitwise_or, None)
define_binary("BitwiseXor", torch.bitwise_xor, None)
define_binary("LeftShift", _left_shift_kernel, None)
define_binary("RightShift", _right_shift_kernel, None)
define_unary("Invert", torch.bitwise_not, None)
define_unary("PopulationCount", _population_count_kernel, None)


def _bitpack_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    with_rank(op.inputs[1].dims, 0)
    if dims is None or dims[-1] is None:
        return dims
    if dims[-1] % 8:
        raise ValueError(f"Dimension size must be evenly divisible by 8 but is {dims[-1]}")
    return (*dims[:-1], dims[-1] // 8)


@define_op("CompareAndBitpack", shape=_bitpack_shape, gradient=UNDEFINED, effects=PURE)
def _bitpack_kernel(x: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    require(
        x.ndim > 0 and x.shape[-1] % 8 == 0, "The inner dimension should be divisible by 8: {}", list(x.shape)
    )
    return np.packbits(x if x.dtype == bool else x > threshold, axis=-1)


bitwise_and: BinaryBuilder = binary("bitwise_and", "BitwiseAnd", "The bits that are set in both.")
bitwise_or: BinaryBuilder = binary("bitwise_or", "BitwiseOr", "The bits that are set in either.")
bitwise_xor: BinaryBuilder = binary("bitwise_xor", "BitwiseXor", "The bits that are set in exactly one.")
left_shift: BinaryBuilder = binary(
    "left_shift", "LeftShift", "`x << y`, with `y` clipped to the width of the dtype."
)
right_shift: BinaryBuilder = binary(
    "right_shift", "RightShift", "`x >> y`, with `y` clipped to the width of the dtype."
)
invert: UnaryBuilder = unary("invert", "Invert", "Flip every bit.")
population_count: UnaryBuilder = unary(
    "population_count", "PopulationCount", "How many bits are set, as uint8."
)


def compare_and_bitpack(input: TensorLike, threshold: TensorLike, name: str | None = None) -> Tensor:
    """`input > threshold`, with eight results to a byte along the last axis."""
    return apply_op("CompareAndBitpack", [input, threshold], name=name)
