"""`tf.contrib.losses`: as `tf.losses`, with predictions first and weights that line up from the left."""

from __future__ import annotations

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.graph import GraphKeys, Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, renamed
from evergraph.layers import losses as core


@add_arg_scope
def add_loss(loss: Tensor, loss_collection: str | None = GraphKeys.LOSSES) -> None:
    """Collect a loss. `arg_scope` can choose the collection for all the losses here."""
    core.add_loss(loss, loss_collection)


def _counted(losses: Tensor, weights: Tensor) -> Tensor:
    """For each example, the number of its losses that have a weight."""
    if not losses.rank:
        return ops.cast(ops.not_equal(weights, 0.0), dtypes.float32)
    if weights.rank:
        # As in 1.15, a weight counts again along the axes that it lacks, but not where its size is 1.
        present = ops.reduce_sum(
            ops.cast(ops.not_equal(weights, 0.0), dtypes.float32), list(range(1, weights.rank))
        )
        repeats = ops.reduce_prod(ops.slice(ops.shape(losses), [weights.rank], [-1]))
        return ops.multiply(present, ops.cast(repeats, dtypes.float32))
    examples = ops.reshape(ops.slice(ops.shape(losses), [0], [1]), [])
    each = ops.div(ops.cast(ops.size(losses), dtypes.float32), ops.cast(examples, dtypes.float32))
    each = ops.where(ops.equal(weights, 0), 0.0, each)
    return ops.multiply(ops.ones(ops.reshape(examples, [1])), each)


def _pair(predictions: TensorLike, labels: TensorLike) -> tuple[Tensor, Tensor]:
    if labels is None or predictions is None:
        raise ValueError("Neither the labels nor the predictions may be None.")
    predictions, labels = ops.cast(predictions, dtypes.float32), ops.cast(labels, dtypes.float32)
    predictions.shape.assert_is_compatible_with(labels.shape)
    return predictions, labels


def _targets(logits: TensorLike, labels: TensorLike) -> tuple[Tensor, Tensor]:
    logits = convert_to_tensor(logits)
    labels = ops.cast(labels, logits.dtype)
    logits.shape.assert_is_compatible_with(labels.shape)
    return logits, labels


def compute_weighted_loss(losses: TensorLike, weights: TensorLike = 1.0, scope: str | None = None) -> Tensor:
    """The weighted sum over the number of weights that are not 0. A vector has a weight for each example."""
    with name_scope(scope, "weighted_loss", [losses, weights]) as scope:
        losses, weights = convert_to_tensor(losses), convert_to_tensor(weights)
        if losses.rank is None or weights.rank is None:
            raise ValueError(
                f"The ranks of losses and weights cannot be None: {losses.shape}, {weights.shape}"
            )
        if weights.rank > 1 and weights.shape.as_list()[-1] == 1:
            weights = ops.squeeze(weights, [-1])
        terms, weights = ops.cast(losses, dtypes.float32), ops.cast(weights, dtypes.float32)
        sums = ops.reduce_sum(terms, list(range(len(weights.shape), losses.rank)))
        total = ops.reduce_sum(ops.multiply(sums, weights))
        count = ops.reduce_sum(_counted(terms, weights))
        loss = ops.cast(ops.div_no_nan(ops.reduce_sum(total), count, name="value"), losses.dtype)
    add_loss(loss)
    return loss


def absolute_difference(
    predictions: TensorLike, labels: TensorLike = None, weights: TensorLike = 1.0, scope: str | None = None
) -> Tensor:
    """The mean distance."""
    with name_scope(scope, "absolute_difference", [predictions, labels, weights]) as scope:
        return compute_weighted_loss(ops.abs(ops.subtract(*_pair(predictions, labels))), weights, scope)


def mean_squared_error(
    predictions: TensorLike, labels: TensorLike = None, weights: TensorLike = 1.0, scope: str | None = None
) -> Tensor:
    """The mean squared distance."""
    with name_scope(scope, "mean_squared_error", [predictions, labels, weights]) as scope:
        return compute_weighted_loss(ops.squared_difference(*_pair(predictions, labels)), weights, scope)


def mean_pairwise_squared_error(
    predictions: TensorLike, labels: TensorLike = None, weights: TensorLike = 1.0, scope: str | None = None
) -> Tensor:
    """Twice the variance of each example's errors, weighted and summed. `tf.losses` divides by one less."""
    with name_scope(scope, "mean_pairwise_squared_error", [predictions, labels, weights]):
        predictions, labels, weights = (ops.cast(x, dtypes.float32) for x in (predictions, labels, weights))
        predictions.shape.assert_is_compatible_with(labels.shape)
        errors = predictions - labels
        if errors.rank is None or weights.rank is None:
            raise ValueError(
                f"The ranks of errors and weights cannot be None: {errors.shape}, {weights.shape}"
            )
        inner = list(range(1, errors.rank))
        repeats = ops.cast(ops.reduce_prod(ops.shape(errors)[max(weights.rank, 1) :]), dtypes.float32)
        count = ops.count_nonzero(weights, list(range(1, weights.rank)), dtype=dtypes.float32) * repeats
        mean, mean_square = (
            ops.div_no_nan(ops.reduce_sum(x, inner), count) for x in (errors, ops.square(errors))
        )
        loss = ops.reduce_sum(2 * (mean_square - ops.square(mean)) * weights, name="value")
    add_loss(loss)
    return loss


def log_loss(
    predictions: TensorLike,
    labels: TensorLike = None,
    weights: TensorLike = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
) -> Tensor:
    """The cross entropy of predicted chances."""
    with name_scope(scope, "log_loss", [predictions, labels, weights]) as scope:
        chances, labels = _pair(predictions, labels)
        losses = -(labels * ops.log(chances + epsilon)) - (1 - labels) * ops.log(1 - chances + epsilon)
        return compute_weighted_loss(losses, weights, scope)


def cosine_distance(
    predictions: TensorLike,
    labels: TensorLike = None,
    axis: int | None = None,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    dim: int | None = None,
) -> Tensor:
    """One minus the dot product of unit vectors."""
    axis = renamed("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("You must specify 'axis'.")
    with name_scope(scope, "cosine_distance_loss", [predictions, labels, weights]) as scope:
        losses = 1 - ops.reduce_sum(ops.multiply(*_pair(predictions, labels)), [axis])
        return compute_weighted_loss(losses, weights, scope)


def hinge_loss(logits: TensorLike, labels: TensorLike = None, scope: str | None = None) -> Tensor:
    """The hinge loss of each element, neither reduced nor collected. Labels are 0 or 1."""
    with name_scope(scope, "hinge_loss", [logits, labels]):
        logits, labels = _pair(logits, labels)
        ones = ops.ones_like(labels)
        return ops.relu(ones - (2 * labels - ones) * logits)


def sigmoid_cross_entropy(
    logits: TensorLike,
    multi_class_labels: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
) -> Tensor:
    """The cross entropy of independent labels."""
    with name_scope(scope, "sigmoid_cross_entropy_loss", [logits, multi_class_labels, weights]) as scope:
        logits, labels = _targets(logits, multi_class_labels)
        if label_smoothing > 0:
            labels = labels * (1 - label_smoothing) + 0.5 * label_smoothing
        losses = ops.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope)


def softmax_cross_entropy(
    logits: TensorLike,
    onehot_labels: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
) -> Tensor:
    """The cross entropy of one-hot labels."""
    with name_scope(scope, "softmax_cross_entropy_loss", [logits, onehot_labels, weights]) as scope:
        logits, labels = _targets(logits, onehot_labels)
        if label_smoothing > 0:
            classes = ops.cast(ops.shape(labels)[1], logits.dtype)
            labels = labels * (1.0 - label_smoothing) + label_smoothing / classes
        losses = ops.softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope)


def sparse_softmax_cross_entropy(
    logits: TensorLike, labels: TensorLike, weights: TensorLike = 1.0, scope: str | None = None
) -> Tensor:
    """The cross entropy of class numbers."""
    with name_scope(scope, "sparse_softmax_cross_entropy_loss", [logits, labels, weights]) as scope:
        labels = ops.reshape(labels, [ops.shape(labels)[0]])
        losses = ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope)
