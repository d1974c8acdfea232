"""`tf.contrib.nn`: variants of dropout, softplus and the cross entropies."""

from __future__ import annotations

import numbers
from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, static_value
from evergraph.ops.nn.sampled_losses import compute_sampled_logits

_SELU_FLOOR = -1.7580993408473766


def alpha_dropout(
    x: TensorLike,
    keep_prob: TensorLike,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Dropout for SELU networks: it drops to SELU's lowest value, then restores mean 0 and variance 1."""
    if isinstance(keep_prob, numbers.Real) and not 0 < float(keep_prob) <= 1:
        raise ValueError(f"keep_prob must be a scalar tensor or a float in the range (0, 1], got {keep_prob}")
    with name_scope(name, "alpha_dropout", [x]):
        x = convert_to_tensor(x, name="x")
        keep = convert_to_tensor(keep_prob, x.dtype, "keep_prob")
        keep.shape.assert_has_rank(0)
        if static_value(keep) == 1:
            return x
        noise = ops.random_uniform(
            ops.shape(x) if noise_shape is None else noise_shape, dtype=x.dtype, seed=seed
        )
        is_kept = ops.cast(noise >= 1 - keep, x.dtype)
        dropped = x * is_kept + _SELU_FLOOR * (1 - is_kept)
        scale = (keep + keep * (1 - keep) * _SELU_FLOOR**2) ** -0.5
        shift = -scale * _SELU_FLOOR * (1 - keep)
        return scale * dropped + shift


def scaled_softplus(
    x: TensorLike, alpha: TensorLike, clip: TensorLike = None, name: str | None = None
) -> Tensor:
    """A softplus that nears `relu` as `alpha` nears 0, and is at most `clip`."""
    with name_scope(name, "scaled_softplus", [x, alpha, clip]):
        x = convert_to_tensor(x, name="x")
        alpha = convert_to_tensor(alpha, x.dtype, "alpha")
        smooth = ops.softplus(x / alpha) * alpha
        # With `clip` first, a tie sends the gradient to `clip`, as in 1.15.
        return smooth if clip is None else ops.minimum(convert_to_tensor(clip, x.dtype, "clip"), smooth)


def deprecated_flipped_softmax_cross_entropy_with_logits(
    logits: TensorLike, labels: TensorLike, dim: int = -1, name: str | None = None
) -> Tensor:
    """The function of `tf.nn`, with the order of arguments that it had before 1.0."""
    return ops.softmax_cross_entropy_with_logits(labels=labels, logits=logits, dim=dim, name=name)


def deprecated_flipped_sparse_softmax_cross_entropy_with_logits(
    logits: TensorLike, labels: TensorLike, name: str | None = None
) -> Tensor:
    """The function of `tf.nn`, with the order of arguments that it had before 1.0."""
    return ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def deprecated_flipped_sigmoid_cross_entropy_with_logits(
    logits: TensorLike, targets: TensorLike, name: str | None = None
) -> Tensor:
    """The function of `tf.nn`, with the order of arguments that it had before 1.0."""
    return ops.sigmoid_cross_entropy_with_logits(labels=targets, logits=logits, name=name)


def sampled_sparse_softmax_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    sampled_values: Sequence[TensorLike] | None = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_sparse_softmax_loss",
) -> Tensor:
    """`tf.nn.sampled_softmax_loss` for one true class in each example."""
    problem = weights, biases, labels, inputs, num_sampled, num_classes, 1, sampled_values
    logits, _ = compute_sampled_logits(*problem, True, remove_accidental_hits, partition_strategy, name)
    first_column = ops.zeros(ops.shape(logits)[:1], dtypes.int64)
    return ops.sparse_softmax_cross_entropy_with_logits(labels=first_column, logits=logits)


def rank_sampled_softmax_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_resampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Sequence[TensorLike] | None,
    resampling_temperature: TensorLike,
    remove_accidental_hits: bool,
    partition_strategy: str,
    name: str | None = None,
) -> Tensor:
    """`tf.nn.sampled_softmax_loss` over those sampled classes that the batch finds likeliest."""
    if not num_resampled < num_sampled <= num_classes:
        raise ValueError(
            f"num_resampled ({num_resampled}) must be less than num_sampled ({num_sampled}), "
            f"which cannot be greater than num_classes ({num_classes})"
        )
    if partition_strategy not in ("div", "mod"):
        raise ValueError(f"unsupported partition_strategy ({partition_strategy})")
    with name_scope(name, "rank_sampled_softmax_loss", [biases, labels, inputs]) as scope:
        classes, true_counts, counts = sampled_values or ops.learned_unigram_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes
        )
        classes = ops.cast(classes, dtypes.int64)
        rows, offsets = (
            ops.embedding_lookup(each, classes, partition_strategy) for each in (weights, biases)
        )
        logits = ops.matmul(inputs, rows, transpose_b=True) + ops.reshape(offsets, [-1])
        _, best = ops.top_k(ops.reduce_logsumexp(logits / resampling_temperature, 0), num_resampled)
        kept = ops.gather(classes, best), true_counts, ops.gather(counts, best)
        problem = weights, biases, labels, inputs, num_resampled, num_classes, num_true, kept
        return ops.sampled_softmax_loss(*problem, remove_accidental_hits, partition_strategy, scope)
