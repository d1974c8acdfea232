"""Cross entropy against a softmax or a sigmoid."""

from __future__ import annotations

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
    static_value,
)
from evergraph.ops.array.bounds import Rows
from evergraph.ops.core import PURE, Memory, broadcast_dims, define_op, merge_size, require, with_rank


def _dense_shape(op: Operation) -> list[Dims]:
    logits, labels = (tensor.dims or (None, None) for tensor in op.inputs)
    dims = with_rank(broadcast_dims(logits, labels), 2)
    return [dims[:1], dims]


def _is_zeros(grad: Tensor) -> bool:
    known = static_value(grad)
    return grad.op.type == "ZerosLike" if known is None else not known.any()


def _by_rows(weights: Tensor, slopes: Tensor) -> Tensor:
    return ops.expand_dims(weights, -1) * slopes


def _dense_gradient(op: Operation, grad: Tensor, backprop_grad: Tensor) -> list[Tensor | None]:
    logits, to_logits = op.inputs[0], _by_rows(grad, op.outputs[1])
    if not _is_zeros(backprop_grad):
        shares = ops.softmax(logits)
        mean = ops.squeeze(ops.matmul(ops.expand_dims(backprop_grad, 1), ops.expand_dims(shares, 2)), [1])
        to_logits += (backprop_grad - mean) * shares
    return [to_logits, None if 1 in op.skip_input_indices else _by_rows(grad, -ops.log_softmax(logits))]


@define_op("SoftmaxCrossEntropyWithLogits", shape=_dense_shape, gradient=_dense_gradient, effects=PURE)
def _dense_kernel(logits: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    if logits.shape != labels.shape:
        require(
            all(a == b or 1 in (a, b) for a, b in zip(logits.shape[::-1], labels.shape[::-1])),
            "logits and labels must be broadcastable: logits_size={} labels_size={}",
            list(logits.shape),
            list(labels.shape),
        )
        logits, labels = torch.broadcast_tensors(logits, labels)
    require(logits.ndim == 2, "logits and labels must be 2-dimensional, got {}", logits.shape)
    logs = logits.log_softmax(1)
    return (labels * logs).sum(1).neg_(), logs.exp_().sub_(labels)


def _sparse_shape(op: Operation) -> list[Dims]:
    (rows, classes), (labels,) = with_rank(op.inputs[0].dims, 2), with_rank(op.inputs[1].dims, 1)
    rows = merge_size(rows, labels)
    return [(rows,), (rows, classes)]


def _sparse_gradient(op: Operation, grad: Tensor, _: Tensor) -> list[Tensor | None]:
    message = (
        "Currently there is no way to take the second derivative of sparse_softmax_cross_entropy_with_logits"
    )
    return [_by_rows(grad, ops.prevent_gradient(op.outputs[1], message)), None]


@define_op(
    "SparseSoftmaxCrossEntropyWithLogits",
    shape=_sparse_shape,
    gradient=_sparse_gradient,
    effects=PURE,
    memory=Memory.NEW,
)
def _sparse_kernel(
    logits: torch.Tensor, labels: torch.Tensor, *, on_gpu: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    require(
        logits.ndim == 2 and labels.shape == logits.shape[:1],
        "logits and labels must have the same first dimension, got logits shape {} and labels shape {}",
        logits.shape,
        labels.shape,
    )
    logs = logits.log_softmax(1)
    if on_gpu:
        labels, bad = Rows.at(labels, logits.shape[1], True)
        if bad is not None:  # TensorFlow's GPU kernel gives NaN for the loss and gradient of a bad label.
            logs.masked_fill_(bad.unsqueeze(1), torch.nan)
    columns = labels.long().unsqueeze(1)
    try:
        loss = logs.gather(1, columns)
    except (RuntimeError, IndexError):
        classes = logits.shape[1]
        wrong = labels[(labels < 0) | (labels >= classes)].tolist()
        message = "Received a label value of {} which is outside the valid range of [0, {})."
        require(not wrong, message, *wrong[:1], classes)
        raise
    return loss.neg_().squeeze(1), logs.exp_().scatter_add_(1, columns, torch.full_like(loss, -1))


def require_named(function: str, sentinel: object, labels: TensorLike, logits: TensorLike) -> None:
    """Labels and logits once came in the other order, so the older losses take them only by name."""
    if sentinel is not None:
        raise ValueError(f"Only call `{function}` with named arguments (labels=..., logits=..., ...)")
    if labels is None or logits is None:
        raise ValueError("Both labels and logits must be provided.")


def _move_to_end(x: Tensor, axis: int, rank: Tensor) -> Tensor:
    return ops.transpose(x, ops.concat([ops.range(axis), ops.range(axis + 1, rank), [axis]], 0))


def _as_rows(x: Tensor) -> Tensor:
    rank = ops.rank(x)
    rows = ops.reshape(x, ops.concat([[-1], ops.slice(ops.shape(x), [ops.subtract(rank, 1)], [1])], 0))
    if x.dims and None not in x.dims[:-1]:
        rows.set_shape([x.shape[:-1].num_elements(), x.dims[-1]])
    return rows


def softmax_cross_entropy_with_logits_v2(
    labels: TensorLike,
    logits: TensorLike,
    axis: int | None = None,
    name: str | None = None,
    dim: int | None = None,
) -> Tensor:
    """The cross entropy of `softmax(logits)` against the distributions `labels`. Both get gradients."""
    axis = renamed("axis", axis, "dim", dim)
    with name_scope(name, "softmax_cross_entropy_with_logits", [logits, labels]) as scope:
        logits, labels = convert_to_tensor(logits, name="logits"), convert_to_tensor(labels, name="labels")
        dtype, dims = logits.dtype.base_dtype, logits.dims
        if dtype in (dtypes.float16, dtypes.bfloat16):
            logits = ops.cast(logits, dtypes.float32)
        labels = ops.cast(labels, logits.dtype.base_dtype)
        rank = ops.rank(logits)
        if axis is not None and axis != -1:
            axis = axis % len(dims) if dims else axis
            logits, labels = _move_to_end(logits, axis, rank), _move_to_end(labels, axis, rank)
        shape = ops.shape(logits)
        loss, _ = apply_op("SoftmaxCrossEntropyWithLogits", [_as_rows(logits), _as_rows(labels)], name=scope)
        loss = ops.reshape(loss, ops.slice(shape, [0], [ops.subtract(rank, 1)]))
        if dims:
            loss.set_shape(
                [size for i, size in enumerate(dims) if i != (len(dims) - 1 if axis in (None, -1) else axis)]
            )
        return ops.cast(loss, dtype)


def softmax_cross_entropy_with_logits(
    _sentinel: object = None,
    labels: TensorLike = None,
    logits: TensorLike = None,
    dim: int = -1,
    name: str | None = None,
    axis: int | None = None,
) -> Tensor:
    """Like `softmax_cross_entropy_with_logits_v2`, but no gradient reaches the labels.

    Args:
        labels: For each row, probabilities that sum to one. Give it by name.
        logits: Scores of the same shape, before any softmax. Give it by name.
        axis, dim: The axis of the classes, in its present and its older spelling. The result lacks it.
    """
    axis = renamed("axis", axis, "dim", None if dim == -1 else dim)
    require_named("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "softmax_cross_entropy_with_logits_sg", [logits, labels]) as scope:
        labels = ops.stop_gradient(labels, name="labels_stop_gradient")
    return softmax_cross_entropy_with_logits_v2(labels, logits, axis, scope)


def _check_sparse_shapes(labels: Tensor, logits: Tensor) -> bool:
    """Refuse static shapes that disagree, and say whether they prove that the shapes agree."""
    if logits.rank == 0:
        raise ValueError("Logits cannot be scalars - received shape ().")
    if labels.dims is None or logits.dims is None:
        return False
    if len(labels.dims) != len(logits.dims) - 1:
        raise ValueError(
            f"Rank mismatch: Rank of labels (received {labels.rank}) should equal rank of logits minus 1 "
            f"(received {logits.rank}). For one-hot labels, use softmax_cross_entropy_with_logits_v2."
        )
    known = None not in labels.dims + logits.dims[:-1]
    if known and labels.dims != logits.dims[:-1]:
        raise ValueError(
            f"Shape mismatch: labels of shape {labels.shape} need logits with one more axis at the end, "
            f"but those have shape {logits.shape}."
        )
    return known


def sparse_softmax_cross_entropy_with_logits(
    _sentinel: object = None, labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    """Minus the log probability that `softmax(logits)` gives to each class number in `labels`.

    Args:
        labels: Integers from 0 up to the number of classes, shaped as the result. Give it by name.
        logits: Scores with one more axis, for the classes. Give it by name.
    """
    require_named("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    op_type = "SparseSoftmaxCrossEntropyWithLogits"
    with name_scope(name, op_type, [labels, logits]):
        labels, logits = convert_to_tensor(labels), convert_to_tensor(logits)
        dtype = logits.dtype.base_dtype
        wide = ops.cast(logits, dtypes.float32) if dtype == dtypes.float16 else logits
        shape = ops.shape(labels)
        shapes_agree = _check_sparse_shapes(labels, logits)
        if logits.rank == 2:
            return ops.cast(apply_op(op_type, [wide, labels], name=name)[0], dtype)
        checks = [] if shapes_agree else [ops.assert_equal(ops.shape(labels), ops.shape(logits)[:-1])]
        with control_dependencies(checks):
            rows = ops.reshape(wide, [-1, ops.shape(logits)[ops.rank(logits) - 1]])
            loss, _ = apply_op(op_type, [rows, ops.reshape(labels, [-1])], name=name)
            loss = ops.reshape(loss, shape)
            loss.set_shape(labels.shape)
            return ops.cast(loss, dtype)


def same_shaped(**pair: TensorLike) -> tuple[Tensor, Tensor]:
    """Convert two named values. Broadcasting them would hide a common mistake, so it is refused."""
    first, second = (convert_to_tensor(value, name=name) for name, value in pair.items())
    if not first.shape.is_compatible_with(second.shape):
        raise ValueError(f"{' and '.join(pair)} must have the same shape ({first.shape} vs {second.shape})")
    return first, second


def sigmoid_cross_entropy_with_logits(
    _sentinel: object = None, labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    """The cross entropy of `sigmoid(logits)` against the probabilities `labels`, without overflow.

    Args:
        labels, logits: Of one shape and dtype, which the result has too. Both must be given by name.
    """
    require_named("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = same_shaped(logits=logits, labels=labels)
        # Selecting by one mask, where relu and abs would do, keeps the slope right at zero.
        zeros = ops.zeros_like(logits)
        positive = logits >= zeros
        hinge, decay = ops.where(positive, logits, zeros), ops.where(positive, -logits, logits)
        return ops.add(hinge - logits * labels, ops.log1p(ops.exp(decay)), name=scope)


def weighted_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    pos_weight: TensorLike = None,
    name: str | None = None,
    targets: TensorLike = None,
) -> Tensor:
    """The sigmoid cross entropy, with the term for positive labels multiplied by `pos_weight`."""
    labels = renamed("labels", labels, "targets", targets)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = same_shaped(logits=logits, labels=labels)
        weight = 1 + (pos_weight - 1) * labels
        linear = (1 - labels) * logits
        softplus = ops.log1p(ops.exp(-ops.abs(logits))) + ops.relu(-logits)
        return ops.add(linear, weight * softplus, name=scope)
