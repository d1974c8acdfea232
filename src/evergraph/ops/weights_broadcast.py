"""How losses and metrics line their labels, predictions and weights up."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    executing_eagerly,
    name_scope,
    static_value,
)

_REFUSAL = "weights can not be broadcast to values."


def _described(value: TensorLike, name: str) -> tuple[Tensor, Tensor, Tensor]:
    with name_scope(None, name, [value]) as scope:
        tensor = convert_to_tensor(value, name=scope)
        return tensor, ops.shape(tensor, name="shape"), ops.rank(tensor, name="rank")


def _shapes_fit(rank: Tensor, shape: Tensor, wanted_rank: Tensor, wanted: Tensor) -> Tensor:
    """Two comparisons would do, but the seeds of later ops count those that 1.15.5 adds here."""

    def sizes_fit() -> Tensor:
        with name_scope("has_invalid_dims") as scope:
            column = ops.expand_dims(wanted, -1)
            allowed = ops.concat([column, ops.ones_like(column)], 1)
            strays = ops.sparse.set_difference(ops.expand_dims(shape, -1), allowed)
            return ops.equal(0, ops.size(strays.values, name="num_invalid_dims"), name=scope)

    with name_scope("has_valid_nonscalar_shape") as scope:
        is_same_rank = ops.equal(wanted_rank, rank, name="is_same_rank")
        return ops.cond(is_same_rank, sizes_fit, lambda: is_same_rank, name=scope)


def _eager_dims(value: TensorLike) -> Dims:
    if isinstance(value, Tensor):
        return value.dims if value.is_eager else None
    return () if type(value) is float else None


def assert_broadcastable(weights: TensorLike, values: TensorLike) -> Operation:
    """Weights must be a scalar, or have the rank of `values` with each size equal or 1."""
    if executing_eagerly() and _eager_dims(weights) == () and _eager_dims(values) is not None:
        return ops.no_op()  # The shapes and ranks below are only there to be counted in a graph.
    with name_scope(None, "assert_broadcastable", [weights, values]) as scope:
        weights, weights_shape, weights_rank = _described(weights, "weights")
        values, values_shape, values_rank = _described(values, "values")
        shapes = f"values.shape={values.shape}. weights.shape={weights.shape}."
        if weights.rank == 0 and values.rank is not None:
            return ops.no_op("static_scalar_check_success")
        if weights.rank is not None and values.rank is not None:
            if weights.rank != values.rank:
                raise ValueError(
                    f"{_REFUSAL} values.rank={values.rank}. weights.rank={weights.rank}. {shapes}"
                )
            if static_value(weights_shape) is not None and static_value(values_shape) is not None:
                if any(size not in (1, wanted) for size, wanted in zip(weights.dims, values.dims)):
                    raise ValueError(f"{_REFUSAL} Mismatch: {shapes}")
                return ops.no_op("static_dims_check_success")

        is_scalar = ops.equal(0, weights_rank, name="is_scalar")
        fits = ops.cond(
            is_scalar,
            lambda: is_scalar,
            lambda: _shapes_fit(weights_rank, weights_shape, values_rank, values_shape),
            name="is_valid_shape",
        )
        report = [_REFUSAL, "weights.shape=", weights.name, weights_shape, "values.shape=", values.name]
        return ops.Assert(fits, [*report, values_shape, "is_scalar=", is_scalar], name=scope)


def broadcast_weights(weights: TensorLike, values: TensorLike) -> Tensor:
    """`weights` stretched to the shape of `values`."""
    with name_scope(None, "broadcast_weights", [weights, values]) as scope:
        values = convert_to_tensor(values, name="values")
        weights = convert_to_tensor(weights, values.dtype.base_dtype, name="weights")
        if weights.shape.is_fully_defined() and weights.dims == values.dims:
            return weights
        with control_dependencies([assert_broadcastable(weights, values)]):
            return ops.multiply(weights, ops.ones_like(values), name=scope)


def _may_end_in_one(tensor: Tensor) -> bool:
    return tensor.dims is None or (bool(tensor.dims) and tensor.dims[-1] in (1, None))


def squeezed_if_deeper(tensor: Tensor, other: Tensor, by: int = 1) -> Tensor:
    """`tensor` without its last axis of size 1, if its rank is that of `other` plus `by`."""
    if not _may_end_in_one(tensor):
        return tensor
    if tensor.rank is not None and other.rank is not None:
        return ops.squeeze(tensor, [-1]) if tensor.rank - other.rank == by else tensor
    deeper = ops.equal(ops.rank(tensor) - ops.rank(other), by)
    return ops.cond(deeper, lambda: ops.squeeze(tensor, [-1]), lambda: tensor)


def _squeezed_at(tensor: Tensor, excess: Tensor, wanted: int) -> Tensor:
    if not _may_end_in_one(tensor):
        return tensor
    return ops.cond(ops.equal(wanted, excess), lambda: ops.squeeze(tensor, [-1]), lambda: tensor)


def remove_squeezable_dimensions(
    labels: TensorLike, predictions: TensorLike, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Drop a last axis of size 1 from whichever of the two has one axis too many."""
    with name_scope(name, "remove_squeezable_dimensions", [labels, predictions]):
        predictions, labels = convert_to_tensor(predictions), convert_to_tensor(labels)
        if labels.rank is not None and predictions.rank is not None:
            # Here 1.15 does not look at the last size first, so a wrong one is an error.
            excess = predictions.rank - labels.rank - expected_rank_diff
            return (
                ops.squeeze(labels, [-1]) if excess == -1 else labels,
                ops.squeeze(predictions, [-1]) if excess == 1 else predictions,
            )
        excess_now = ops.rank(predictions) - ops.rank(labels)
        predictions = _squeezed_at(predictions, excess_now, expected_rank_diff + 1)
        return _squeezed_at(labels, excess_now, expected_rank_diff - 1), predictions


def aligned(labels: TensorLike, predictions: TensorLike, weights: TensorLike) -> tuple[Any, Tensor, Any]:
    """A metric's arguments as tensors of one rank. Labels and weights may be None."""
    predictions = convert_to_tensor(predictions)
    if labels is not None:
        labels, predictions = remove_squeezable_dimensions(labels, predictions)
        predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions, None if weights is None else aligned_weights(weights, predictions)


def aligned_weights(weights: TensorLike, values: Tensor) -> Tensor:
    """`weights` with a last axis of size 1 added or dropped, if that gives them the rank of `values`."""
    if (weights := convert_to_tensor(weights)).rank == 0:
        return weights
    if weights.rank is not None and values.rank is not None:
        if values.rank - weights.rank == 1:
            return ops.expand_dims(weights, [-1])
        return squeezed_if_deeper(weights, values)
    rank = ops.rank(weights)
    excess = rank - ops.rank(values)

    def lengthened() -> Tensor:
        return ops.cond(ops.equal(excess, -1), lambda: ops.expand_dims(weights, [-1]), lambda: weights)

    def shortened() -> Tensor:
        return ops.squeeze(weights, [-1]) if _may_end_in_one(weights) else weights

    return ops.cond(
        ops.equal(rank, 0), lambda: weights, lambda: ops.cond(ops.equal(excess, 1), shortened, lengthened)
    )
