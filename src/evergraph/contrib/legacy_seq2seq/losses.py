"""Cross-entropies over lists of steps, and one model for each bucket of lengths."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, name_scope
from evergraph.variables import get_variable_scope, variable_scope

Steps = Sequence[Any]


def _cross_entropy(labels: Any, logits: Any) -> Tensor:
    return ops.sparse_softmax_cross_entropy_with_logits(labels=ops.reshape(labels, [-1]), logits=logits)


def sequence_loss_by_example(
    logits: Steps,
    targets: Steps,
    weights: Steps,
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    """Each row's weighted cross-entropy, summed over the steps and by default divided by its weights' sum."""
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(
            "Lengths of logits, weights, and targets must be the same "
            f"{len(logits)}, {len(weights)}, {len(targets)}."
        )
    loss = softmax_loss_function or _cross_entropy
    with name_scope(name, "sequence_loss_by_example", [*logits, *targets, *weights]):
        steps = zip(logits, targets, weights)
        total = ops.add_n([loss(labels=labels, logits=scores) * weight for scores, labels, weight in steps])
        return total / (ops.add_n(weights) + 1e-12) if average_across_timesteps else total


def sequence_loss(
    logits: Steps,
    targets: Steps,
    weights: Steps,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    """The mean, or the sum, of `sequence_loss_by_example`."""
    with name_scope(name, "sequence_loss", [*logits, *targets, *weights]):
        by_row = sequence_loss_by_example(
            logits, targets, weights, average_across_timesteps, softmax_loss_function
        )
        total = ops.reduce_sum(by_row)
        return total / ops.cast(ops.shape(targets[0])[0], total.dtype) if average_across_batch else total


def model_with_buckets(
    encoder_inputs: Steps,
    decoder_inputs: Steps,
    targets: Steps,
    weights: Steps,
    buckets: Sequence[tuple[int, int]],
    seq2seq: Callable[[Steps, Steps], Any],
    softmax_loss_function: Callable[..., Any] | None = None,
    per_example_loss: bool = False,
    name: str | None = None,
) -> tuple[list[Any], list[Tensor]]:
    """The outputs and loss of `seq2seq` for each `(encoder steps, decoder steps)`, on shared variables."""
    longest = buckets[-1]
    for label, steps, needed in (
        ("encoder_inputs", encoder_inputs, longest[0]),
        ("targets", targets, longest[1]),
        ("weights", weights, longest[1]),
    ):
        if len(steps) < needed:
            raise ValueError(
                f"Length of {label} ({len(steps)}) must be at least that of last bucket ({needed})."
            )
    loss = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: list[Any] = []
    losses = []
    with name_scope(name, "model_with_buckets", [*encoder_inputs, *decoder_inputs, *targets, *weights]):
        for source, target in buckets:
            with variable_scope(get_variable_scope(), reuse=True if outputs else None):
                outputs.append(seq2seq(encoder_inputs[:source], decoder_inputs[:target])[0])
                losses.append(
                    loss(
                        outputs[-1],
                        targets[:target],
                        weights[:target],
                        softmax_loss_function=softmax_loss_function,
                    )
                )
    return outputs, losses
