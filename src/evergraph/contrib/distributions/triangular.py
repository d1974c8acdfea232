"""Building triangular and banded matrices."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import overload

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope


@overload
def triangle_side(count: int) -> int: ...
@overload
def triangle_side(count: Tensor) -> Tensor: ...
def triangle_side(count: int | Tensor) -> int | Tensor:
    """The `n` for which `count` is `n * (n + 1) / 2`."""
    if not isinstance(count, int):
        return ops.cast(ops.sqrt(ops.cast(2 * count, dtypes.float64)), dtypes.int32)
    side = math.isqrt(2 * count)
    if side * (side + 1) != 2 * count:
        raise ValueError(f"Input right-most shape ({count}) does not correspond to a triangular matrix.")
    return side


def fill_triangular(x: TensorLike, upper: bool = False, name: str | None = None) -> Tensor:
    """A triangular matrix from each vector, whose elements go in along a clockwise spiral."""
    with name_scope(name, "fill_triangular", [x]):
        x = convert_to_tensor(x, name="x")
        count = x.shape.with_rank_at_least(1)[-1:].num_elements()
        side = triangle_side(ops.shape(x)[-1] if count is None else count)
        last = [-1]
        halves = [x, ops.reverse(x[..., side:], last)] if upper else [x[..., side:], ops.reverse(x, last)]
        square = ops.reshape(ops.concat(halves, -1), ops.concat([ops.shape(x)[:-1], [side, side]], 0))
        square.set_shape(x.shape[:-1].concatenate([None if count is None else side] * 2))
        return ops.matrix_band_part(square, *((0, -1) if upper else (-1, 0)))


def fill_triangular_inverse(x: TensorLike, upper: bool = False, name: str | None = None) -> Tensor:
    """The vectors from which `fill_triangular` makes these matrices."""
    with name_scope(name, "fill_triangular_inverse", [x]):
        x = convert_to_tensor(x, name="x")
        known = x.shape.with_rank_at_least(2)[-1:].num_elements()
        side = ops.shape(x)[-1] if known is None else known
        count = side * (side + 1) // 2
        # Filling with 1, 2, 3... shows where each element went; the other triangle's zeros sort first.
        places = ops.argsort(ops.reshape(fill_triangular(ops.range(1, count + 1), upper), [-1]))[-count:]
        flat = ops.reshape(x, ops.concat([ops.shape(x)[:-2], [side * side]], 0))
        vectors = ops.gather(flat, places, axis=-1)
        vectors.set_shape(x.shape[:-2].concatenate([None if known is None else count]))
        return vectors


def matrix_diag_transform(
    matrix: TensorLike, transform: Callable[[Tensor], Tensor] | None = None, name: str | None = None
) -> Tensor:
    """`matrix` with `transform` applied to its diagonal."""
    with name_scope(name, "matrix_diag_transform", [matrix]):
        matrix = convert_to_tensor(matrix, name="matrix")
        return (
            matrix
            if transform is None
            else ops.matrix_set_diag(matrix, transform(ops.matrix_diag_part(matrix)))
        )


def tridiag(
    below: TensorLike = None, diag: TensorLike = None, above: TensorLike = None, name: str | None = None
) -> Tensor:
    """Matrices with the given main diagonal and its two neighbours."""

    def shifted(band: TensorLike, upwards: bool) -> Tensor:
        band = convert_to_tensor(band)
        zero = ops.zeros_like(ops.reduce_sum(band, -1, keepdims=True))
        wider = ops.matrix_diag(ops.concat([zero, band, zero], -1))
        return wider[..., 1:, :-1] if upwards else wider[..., :-1, 1:]

    with name_scope(name, "tridiag", [below, diag, above]):
        parts = [
            shifted(band, upwards) for band, upwards in ((below, False), (above, True)) if band is not None
        ]
        parts += [] if diag is None else [ops.matrix_diag(diag)]
        if not parts:
            raise ValueError("Must specify at least one of `below`, `diag`, `above`.")
        return sum(parts[1:], parts[0])
