"""`tf.losses`: weighted losses, and the collection that gathers them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorLike,
    add_to_collection,
    constant,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_collection,
    name_scope,
    renamed,
)
from evergraph.graph.replicas import loss_convention
from evergraph.ops.weights_broadcast import (
    assert_broadcastable,
    broadcast_weights,
    remove_squeezable_dimensions,
    squeezed_if_deeper,
)


class Reduction:
    """What the weighted sum of the losses is divided by. NONE gives the losses themselves."""

    NONE = "none"
    SUM = "weighted_sum"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    MEAN = "weighted_mean"
    SUM_BY_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"
    SUM_OVER_NONZERO_WEIGHTS = SUM_BY_NONZERO_WEIGHTS

    @classmethod
    def all(cls) -> tuple[str, ...]:
        by_weights = cls.SUM_OVER_NONZERO_WEIGHTS, cls.SUM_BY_NONZERO_WEIGHTS
        return cls.NONE, cls.SUM, cls.MEAN, cls.SUM_OVER_BATCH_SIZE, *by_weights

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in cls.all():
            raise ValueError(f"Invalid Reduction Key {key}. Use one of {cls.all()}.")


_LOSSES, _NONZERO = GraphKeys.LOSSES, Reduction.SUM_BY_NONZERO_WEIGHTS


def add_loss(loss: Tensor, loss_collection: str | None = _LOSSES) -> None:
    if loss_collection and not executing_eagerly():
        add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = _LOSSES) -> list[Tensor]:
    return get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Tensor]:
    return get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Tensor:
    losses = get_regularization_losses(scope)
    return ops.add_n(losses, name=name) if losses else constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    """The sum of the collected losses. It is an error if there are none."""
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return ops.add_n(get_losses(scope) + penalties, name=name)


def _count_weighted(losses: Tensor, weights: Tensor, per_example: bool = False) -> Tensor:
    with name_scope(None, "num_present", [losses, weights]) as scope:
        present = ops.where(ops.equal(weights, 0.0), ops.zeros_like(weights), ops.ones_like(weights))
        present = broadcast_weights(present, losses)
        if per_example:
            return ops.reduce_sum(present, ops.range(1, ops.rank(present)), keepdims=True, name=scope)
        return ops.reduce_sum(present, name=scope)


def _divisor(reduction: str, losses: Tensor, weights: Tensor) -> Tensor:
    if reduction == Reduction.MEAN:
        return ops.reduce_sum(ops.ones_like(losses) * weights)
    if reduction == _NONZERO:
        return _count_weighted(losses, weights)
    with name_scope(None, "num_elements", [losses]) as scope:
        return ops.cast(ops.size(losses, name=scope), losses.dtype)


def compute_weighted_loss(
    losses: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """Weigh and reduce `losses`, in float32 whatever their dtype. A divisor of zero gives zero."""
    Reduction.validate(reduction)
    loss_convention().last_was_summed = reduction == Reduction.SUM
    with name_scope(scope, "weighted_loss", [losses, weights]):
        with control_dependencies([assert_broadcastable(weights, losses)]):
            losses = convert_to_tensor(losses)
            dtype = losses.dtype
            losses, weights = ops.cast(losses, dtypes.float32), ops.cast(weights, dtypes.float32)
            loss = ops.multiply(losses, weights)
            if reduction != Reduction.NONE:
                loss = ops.reduce_sum(loss)
            if reduction not in (Reduction.NONE, Reduction.SUM):
                divisor = _divisor(reduction, losses, weights)
                loss = ops.div_no_nan(ops.reduce_sum(loss), divisor, name="value")
            loss = ops.cast(loss, dtype)
        add_loss(loss, loss_collection)
        return loss


def _require_both(labels: TensorLike, predictions: TensorLike) -> None:
    if labels is None or predictions is None:
        raise ValueError(f"{'labels' if labels is None else 'predictions or logits'} must not be None.")


def _loss(
    default_name: str,
    formula: Callable[[Tensor, Tensor], Tensor],
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike,
    scope: str | None,
    *collection_and_reduction: Any,
    in_float32: bool = True,
) -> Tensor:
    """The weighted loss of `formula(labels, predictions)`, whose arguments have one shape and dtype."""
    _require_both(labels, predictions)
    with name_scope(scope, default_name, [predictions, labels, weights]) as inner:
        predictions = ops.cast(predictions, dtypes.float32) if in_float32 else convert_to_tensor(predictions)
        labels = ops.cast(labels, predictions.dtype)
        predictions.shape.assert_is_compatible_with(labels.shape)
        return compute_weighted_loss(formula(labels, predictions), weights, inner, *collection_and_reduction)


def absolute_difference(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    def formula(y: Tensor, p: Tensor) -> Tensor:
        return ops.abs(ops.subtract(p, y))

    return _loss(
        "absolute_difference", formula, labels, predictions, weights, scope, loss_collection, reduction
    )


def mean_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    def formula(y: Tensor, p: Tensor) -> Tensor:
        return ops.squared_difference(p, y)

    return _loss(
        "mean_squared_error", formula, labels, predictions, weights, scope, loss_collection, reduction
    )


def cosine_distance(
    labels: TensorLike,
    predictions: TensorLike,
    axis: int | None = None,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
    dim: int | None = None,
) -> Tensor:
    """One minus the dot product along `axis`. Both arguments must be normalized already."""
    if (axis := renamed("axis", axis, "dim", dim)) is None:
        raise ValueError("You must specify 'axis'.")

    def formula(y: Tensor, p: Tensor) -> Tensor:
        return 1 - ops.reduce_sum(ops.multiply(p, y), (axis,), keepdims=True)

    return _loss(
        "cosine_distance_loss", formula, labels, predictions, weights, scope, loss_collection, reduction
    )


def hinge_loss(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """Labels are 0 or 1."""

    def formula(y: Tensor, z: Tensor) -> Tensor:
        ones = ops.ones_like(y)
        return ops.relu(ops.subtract(ones, ops.multiply(ops.subtract(2 * y, ones), z)))

    return _loss("hinge_loss", formula, labels, logits, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    delta: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """Quadratic for errors up to `delta`, and linear beyond."""

    def formula(y: Tensor, p: Tensor) -> Tensor:
        error = ops.abs(ops.subtract(p, y))
        near = ops.minimum(error, delta)
        far = ops.subtract(error, near)
        return ops.add(ops.multiply(constant(0.5), ops.multiply(near, near)), ops.multiply(delta, far))

    return _loss("huber_loss", formula, labels, predictions, weights, scope, loss_collection, reduction)


def log_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """The cross entropy of predicted probabilities."""

    def formula(y: Tensor, p: Tensor) -> Tensor:
        return -ops.multiply(y, ops.log(p + epsilon)) - ops.multiply(1 - y, ops.log(1 - p + epsilon))

    return _loss("log_loss", formula, labels, predictions, weights, scope, loss_collection, reduction)


def sigmoid_cross_entropy(
    multi_class_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """`label_smoothing` moves the labels towards one half."""

    def formula(y: Tensor, z: Tensor) -> Tensor:
        y = y * (1 - label_smoothing) + 0.5 * label_smoothing if label_smoothing > 0 else y
        return ops.sigmoid_cross_entropy_with_logits(labels=y, logits=z, name="xentropy")

    given = multi_class_labels, logits, weights, scope, loss_collection, reduction
    return _loss("sigmoid_cross_entropy_loss", formula, *given, in_float32=False)


def softmax_cross_entropy(
    onehot_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """`label_smoothing` moves the labels towards the uniform distribution. They get no gradient."""

    def formula(y: Tensor, z: Tensor) -> Tensor:
        if label_smoothing > 0:
            floor = label_smoothing / ops.cast(ops.shape(y)[-1], z.dtype)
            y = y * (1.0 - label_smoothing) + floor
        y = ops.stop_gradient(y, name="labels_stop_gradient")
        return ops.softmax_cross_entropy_with_logits_v2(labels=y, logits=z, name="xentropy")

    given = onehot_labels, logits, weights, scope, loss_collection, reduction
    return _loss("softmax_cross_entropy_loss", formula, *given, in_float32=False)


def sparse_softmax_cross_entropy(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _NONZERO,
) -> Tensor:
    """Labels are class numbers, and they and the weights may have a last axis of size 1."""
    _require_both(labels, logits)
    with name_scope(scope, "sparse_softmax_cross_entropy_loss", [logits, labels, weights]) as inner:
        labels, logits = remove_squeezable_dimensions(labels, logits, expected_rank_diff=1)
        weights = squeezed_if_deeper(convert_to_tensor(weights), labels)
        losses = ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, inner, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
) -> Tensor:
    """Within each example, the mean squared error of the differences between pairs of its elements."""
    _require_both(labels, predictions)
    with name_scope(scope, "mean_pairwise_squared_error", [predictions, labels, weights]):
        weights, labels, predictions = (ops.cast(x, dtypes.float32) for x in (weights, labels, predictions))
        predictions.shape.assert_is_compatible_with(labels.shape)
        with control_dependencies([assert_broadcastable(weights, labels)]):
            errors = ops.subtract(predictions, labels)
        inner = ops.range(1, ops.rank(errors))
        squares = ops.reduce_sum(ops.square(errors), inner, keepdims=True)
        count = _count_weighted(errors, weights, per_example=True)
        of_squares = 2.0 * ops.div_no_nan(squares, ops.maximum(count - 1, 0))
        total = ops.reduce_sum(errors, inner, keepdims=True)
        each = of_squares - 2.0 * ops.div_no_nan(ops.square(total), ops.maximum(count * (count - 1), 0))
        loss = ops.reduce_sum(each * weights)
        loss = ops.where(ops.reduce_sum(count) > 0, loss, ops.zeros_like(loss), name="value")
        add_loss(loss, loss_collection)
        return loss
