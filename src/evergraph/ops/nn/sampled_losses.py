"""Losses over a sample of the classes, for vocabularies too large for a full softmax."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.ops.nn.embeddings import embedding_lookup


def _sum_rows(matrix: Tensor) -> Tensor:
    # A product with ones, not a Sum, because later ops take their seeds from the count of these.
    ones = ops.ones(ops.stack([ops.shape(matrix)[1], 1]), matrix.dtype)
    return ops.reshape(ops.matmul(matrix, ones), [-1])


def _true_products(inputs: TensorLike, weights: Tensor, num_true: int) -> Tensor:
    """The product of each input with the weights of each of its own true classes."""
    depth = ops.shape(weights)[1:2]
    grouped = ops.concat([[-1, num_true], depth], 0)
    terms = ops.multiply(ops.expand_dims(inputs, 1), ops.reshape(weights, grouped))
    return ops.reshape(_sum_rows(ops.reshape(terms, ops.concat([[-1], depth], 0))), [-1, num_true])


def _hit_penalties(labels: Tensor, sampled: Tensor, num_true: int, num_sampled: int, like: Tensor) -> Tensor:
    """A huge negative number wherever a sampled class is also a true class of the example."""
    rows, columns, penalties = ops.compute_accidental_hits(labels, sampled, num_true=num_true)
    pair = [ops.reshape(rows, [-1, 1]), ops.reshape(ops.cast(columns, dtypes.int32), [-1, 1])]
    indices = ops.concat(pair, 1, "sparse_indices")
    shape = ops.concat([ops.shape(labels)[:1], ops.expand_dims(num_sampled, 0)], 0)
    penalties = ops.cast(penalties, like.dtype)
    return ops.sparse.sparse_to_dense(indices, shape, penalties, 0.0, validate_indices=False)


def compute_sampled_logits(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Sequence[TensorLike] | None = None,
    subtract_log_q: bool = True,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = None,
    seed: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Logits and target probabilities, with columns for the true classes and then for the sampled ones."""
    with name_scope(name, "compute_sampled_logits", [biases, inputs, labels]):
        labels = ops.cast(convert_to_tensor(labels), dtypes.int64)
        true_ids = ops.reshape(labels, [-1])
        if sampled_values is None:
            sampled_values = ops.log_uniform_candidate_sampler(
                labels, num_true, num_sampled, True, num_classes, seed
            )
        sampled, true_counts, sampled_counts = map(ops.stop_gradient, sampled_values)
        sampled = ops.cast(sampled, dtypes.int64)
        ids = ops.concat([true_ids, sampled], 0)

        rows = ops.cast(embedding_lookup(weights, ids, partition_strategy), inputs.dtype)
        true_rows = ops.slice(rows, [0, 0], ops.stack([ops.shape(true_ids)[0], -1]))
        sampled_rows = ops.slice(rows, ops.stack([ops.shape(true_ids)[0], 0]), [-1, -1])
        sampled_logits = ops.matmul(inputs, sampled_rows, transpose_b=True)

        offsets = ops.cast(embedding_lookup(biases, ids, partition_strategy), inputs.dtype)
        true_offsets = ops.slice(offsets, [0], ops.shape(true_ids))
        sampled_offsets = ops.slice(offsets, ops.shape(true_ids), [-1])
        true_logits = _true_products(inputs, true_rows, num_true) + ops.reshape(true_offsets, [-1, num_true])
        sampled_logits += sampled_offsets

        if remove_accidental_hits:
            sampled_logits += _hit_penalties(labels, sampled, num_true, num_sampled, sampled_logits)
        if subtract_log_q:
            if inputs.dtype is dtypes.bfloat16:  # NumPy holds such counts as float32.
                true_counts, sampled_counts = (
                    ops.cast(each, inputs.dtype) for each in (true_counts, sampled_counts)
                )
            true_logits -= ops.log(true_counts)
            sampled_logits -= ops.log(sampled_counts)
        logits = ops.concat([true_logits, sampled_logits], 1)
        return logits, ops.concat([ops.ones_like(true_logits) / num_true, ops.zeros_like(sampled_logits)], 1)


def nce_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Sequence[TensorLike] | None = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = "nce_loss",
) -> Tensor:
    """The logistic loss of telling true classes from sampled ones, which are log-uniform by default."""
    problem = weights, biases, labels, inputs, num_sampled, num_classes, num_true, sampled_values
    logits, targets = compute_sampled_logits(*problem, True, remove_accidental_hits, partition_strategy, name)
    return _sum_rows(
        ops.sigmoid_cross_entropy_with_logits(labels=targets, logits=logits, name="sampled_losses")
    )


def sampled_softmax_loss(
    weights: TensorLike,
    biases: TensorLike,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Sequence[TensorLike] | None = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_softmax_loss",
    seed: int | None = None,
) -> Tensor:
    """The softmax cross entropy over the true classes and a sample of the others. For training only."""
    problem = weights, biases, labels, inputs, num_sampled, num_classes, num_true, sampled_values
    logits, targets = compute_sampled_logits(
        *problem, True, remove_accidental_hits, partition_strategy, name, seed
    )
    return ops.softmax_cross_entropy_with_logits_v2(
        ops.stop_gradient(targets, name="labels_stop_gradient"), logits
    )
