"""Reducing losses to the scalar that a training step minimizes."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor
from evergraph.graph.replicas import current_stance, replica_count
from evergraph.ops.weights_broadcast import aligned_weights, broadcast_weights


def _replica_count_for(function: str) -> int:
    stance = current_stance()
    if stance.strategy is not None and stance.is_cross_replica:
        raise RuntimeError(
            f"You are calling `{function}` in cross replica context, while it was expected to be called in "
            "replica context. Call it inside strategy.experimental_run_v2."
        )
    return replica_count()


def compute_average_loss(
    per_example_loss: TensorLike, sample_weight: TensorLike = None, global_batch_size: TensorLike = None
) -> Tensor:
    """The weighted sum of the losses, divided by the batch size: by default, that of all replicas."""
    losses = convert_to_tensor(per_example_loss)
    dtype = losses.dtype.base_dtype
    if sample_weight is not None:
        weights = aligned_weights(ops.cast(convert_to_tensor(sample_weight), dtype), losses)
        losses = ops.multiply(losses, broadcast_weights(weights, losses))
    if global_batch_size is None:
        global_batch_size = ops.shape(losses)[0] * _replica_count_for("compute_average_loss")
    size = ops.cast(global_batch_size, dtype) if isinstance(global_batch_size, Tensor) else global_batch_size
    return ops.reduce_sum(losses) / size


def scale_regularization_loss(regularization_loss: TensorLike) -> Tensor:
    """This replica's share of the sum of the penalties."""
    count = _replica_count_for("scale_regularization_loss")
    return ops.reduce_sum(regularization_loss) / count
