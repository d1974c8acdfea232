"""Activations, statistics, embeddings and losses. Sharded embeddings are always split by "div"."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike


def crelu(features: TensorLike, axis: int = -1, name: str | None = None) -> Tensor:
    return ops.crelu(features, name, axis)


def dropout(
    x: TensorLike,
    rate: TensorLike,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The second argument is the share to drop. In version 1 it is the share to keep."""
    return ops.dropout(x, None, noise_shape, seed, name, rate)


def moments(
    x: TensorLike, axes: Any, shift: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    return ops.moments(x, axes, shift, name, keepdims)


def weighted_moments(
    x: TensorLike, axes: Any, frequency_weights: TensorLike, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    return ops.weighted_moments(x, axes, frequency_weights, name, keepdims)


def sufficient_statistics(
    x: TensorLike, axes: Any, shift: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Any:
    return ops.sufficient_statistics(x, axes, shift, keepdims, name)


def batch_norm_with_global_normalization(
    input: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    beta: TensorLike,
    gamma: TensorLike,
    variance_epsilon: float,
    scale_after_normalization: bool,
    name: str | None = None,
) -> Tensor:
    return ops.batch_norm_with_global_normalization(
        input, mean, variance, beta, gamma, variance_epsilon, scale_after_normalization, name
    )


def embedding_lookup(
    params: Any, ids: TensorLike, max_norm: TensorLike = None, name: str | None = None
) -> Tensor:
    return ops.embedding_lookup(params, ids, "div", name, max_norm=max_norm)


def embedding_lookup_sparse(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
) -> Tensor:
    return ops.embedding_lookup_sparse(params, sp_ids, sp_weights, "div", name, combiner, max_norm)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str = "mean",
    default_id: int | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
) -> Tensor:
    return ops.safe_embedding_lookup_sparse(
        embedding_weights, sparse_ids, sparse_weights, combiner, default_id, name, "div", max_norm
    )


def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    name: str = "nce_loss",
) -> Tensor:
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    return ops.nce_loss(weights, biases, labels, inputs, *sampling, "div", name)


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    seed: int | None = None,
    name: str = "sampled_softmax_loss",
) -> Tensor:
    sampling = num_sampled, num_classes, num_true, sampled_values, remove_accidental_hits
    return ops.sampled_softmax_loss(weights, biases, labels, inputs, *sampling, "div", name, seed)


def sigmoid_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    return ops.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, axis: int = -1, name: str | None = None
) -> Tensor:
    """Unlike version 1's, it has a gradient for the labels too."""
    return ops.softmax_cross_entropy_with_logits_v2(labels, logits, axis, name)


def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, name: str | None = None
) -> Tensor:
    return ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def weighted_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, pos_weight: TensorLike, name: str | None = None
) -> Tensor:
    return ops.weighted_cross_entropy_with_logits(labels, logits, pos_weight, name)
