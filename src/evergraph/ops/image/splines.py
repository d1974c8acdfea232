"""Polyharmonic splines: smooth functions through values that are given at scattered points."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope

# The least squared distance, which keeps logarithms and the slopes of roots finite.
EPSILON = 1e-10


def _radial_basis(points: Tensor, centres: Tensor, order: int) -> Tensor:
    """For each point and centre, the distance to the power `order`, times its logarithm if that is even."""
    squares = ops.reduce_sum(ops.square(points[:, :, None] - centres[:, None]), 3)
    positive = ops.maximum(squares, EPSILON)
    power = ops.pow(positive, order / 2)
    return power if order % 2 else power * ops.log(positive) / 2


def _affine_basis(points: Tensor) -> Tensor:
    return ops.pad(points, [[0, 0], [0, 0], [0, 1]], constant_values=1)


def interpolate_spline(
    train_points: TensorLike,
    train_values: TensorLike,
    query_points: TensorLike,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> Tensor:
    """The values [b, m, k] at `query_points` [b, m, d] of the spline through [b, n, d] and [b, n, k].

    Order 2 is the thin-plate spline. With a `regularization_weight` it only passes near the given values.
    """
    with name_scope(name):
        centres, values, queries = map(convert_to_tensor, (train_points, train_values, query_points))
        if any(not tensor.dims or tensor.dims[-1] is None for tensor in (centres, values)):
            raise ValueError(
                "The last size of train_points and of train_values must be statically-inferrable, but their "
                f"shapes are {centres.shape} and {values.shape}."
            )
        radial, affine = _radial_basis(centres, centres, order), _affine_basis(centres)
        if regularization_weight > 0:
            radial += regularization_weight * ops.eye(ops.shape(centres)[1], dtype=centres.dtype)
        # The extra equations leave all that an affine function can fit to the affine terms.
        extra = [0, int(centres.shape[-1]) + 1]
        conditions = ops.pad(ops.matrix_transpose(affine), [[0, 0], [0, 0], extra])
        system = ops.concat([ops.concat([radial, affine], 2), conditions], 1)
        weights = ops.linalg.matrix_solve(system, ops.pad(values, [[0, 0], extra, [0, 0]]))
        return ops.matmul(
            ops.concat([_radial_basis(queries, centres, order), _affine_basis(queries)], 2), weights
        )
