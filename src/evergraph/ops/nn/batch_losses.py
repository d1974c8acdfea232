"""Reducing losses to the scalar that a training step minimizes."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor


def compute_average_loss(
    per_example_loss: TensorLike, sample_weight: TensorLike = None, global_batch_size: TensorLike = None
) -> Tensor:
    """The weighted sum of the losses, divided by the batch size, which defaults to their first size."""
    losses = convert_to_tensor(per_example_loss)
    dtype = losses.dtype.base_dtype
    if sample_weight is not None:
        weights = ops.cast(convert_to_tensor(sample_weight), dtype)
        # A last axis of size one on either side must not broadcast against the other's examples.
        if losses.rank is not None and weights.rank == losses.rank + 1:
            weights = ops.squeeze(weights, [-1])
        elif weights.rank and losses.rank == weights.rank + 1:
            weights = ops.expand_dims(weights, -1)
        losses = losses * weights
    batch_size = ops.shape(losses)[0] if global_batch_size is None else global_batch_size
    return ops.reduce_sum(losses) / ops.cast(batch_size, dtype)


def scale_regularization_loss(regularization_loss: TensorLike) -> Tensor:
    """The sum of the penalties, which is the whole share of a program's one replica."""
    return ops.reduce_sum(regularization_loss)
