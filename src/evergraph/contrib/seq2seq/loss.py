"""The cross-entropy of a batch of sequences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, name_scope
from evergraph.keras.losses.classes import Loss, Reduction


def sequence_loss(
    logits: Tensor,
    targets: Tensor,
    weights: Tensor,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    """The weighted cross-entropy of `[batch, time, classes]` logits, reduced along the axes chosen.

    `average_*` divides by the sum of the weights, and `sum_*` by the number of weights that are not 0.
    As in 1.15, any `average_*` makes both `sum_*` count for nothing.
    """
    for label, tensor, rank, axes in (
        ("Logits", logits, 3, "batch_size x sequence_length x logits"),
        ("Targets", targets, 2, "batch_size x sequence_length"),
        ("Weights", weights, 2, "batch_size x sequence_length"),
    ):
        if len(tensor.get_shape()) != rank:
            raise ValueError(f"{label} must be a [{axes}] tensor, but the shape is {tensor.shape}")
    for axis_name, average, summed in (
        ("timesteps", average_across_timesteps, sum_over_timesteps),
        ("batch", average_across_batch, sum_over_batch),
    ):
        if average and summed:
            raise ValueError(
                f"average_across_{axis_name} and sum_over_{axis_name} cannot be set to True at same time. "
                "The first is True by default."
            )
    averages = average_across_timesteps or average_across_batch
    over_steps, over_rows = (
        (average_across_timesteps, average_across_batch) if averages else (sum_over_timesteps, sum_over_batch)
    )
    with name_scope(name, "sequence_loss", [logits, targets, weights]):
        flat = ops.reshape(logits, [-1, ops.shape(logits)[2]])
        loss_function = softmax_loss_function or ops.sparse_softmax_cross_entropy_with_logits
        losses = loss_function(labels=ops.reshape(targets, [-1]), logits=flat) * ops.reshape(weights, [-1])
        axis = None
        if not (over_rows and over_steps):
            losses = ops.reshape(losses, ops.shape(logits)[:2])
            if not (over_rows or over_steps):
                return losses
            axis = [0] if over_rows else [1]
        total = ops.reduce_sum(losses, axis)
        if averages:
            return ops.div_no_nan(total, ops.reduce_sum(weights, axis))
        return ops.div_no_nan(total, ops.cast(ops.count_nonzero(weights, axis), total.dtype))


class SequenceLoss(Loss):
    """`sequence_loss` as a Keras loss. By default it divides by the number of weights that are not 0."""

    def __init__(
        self,
        average_across_timesteps: bool = False,
        average_across_batch: bool = False,
        sum_over_timesteps: bool = True,
        sum_over_batch: bool = True,
        softmax_loss_function: Callable[..., Any] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(Reduction.NONE, name)
        self.average_across_timesteps, self.average_across_batch = (
            average_across_timesteps,
            average_across_batch,
        )
        self.sum_over_timesteps, self.sum_over_batch = sum_over_timesteps, sum_over_batch
        self.softmax_loss_function = softmax_loss_function

    def __call__(self, y_true: Tensor, y_pred: Tensor, sample_weight: Any = None) -> Tensor:
        averages = self.average_across_timesteps, self.average_across_batch
        sums = self.sum_over_timesteps, self.sum_over_batch
        return sequence_loss(
            y_pred, y_true, sample_weight, *averages, *sums, self.softmax_loss_function, self.name
        )
