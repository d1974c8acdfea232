"""Linear-chain conditional random fields: likelihoods and best paths.

Scores have the shape `[batch, time, tags]`, and `transition_params[i, j]` scores tag j after tag i.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes
from evergraph.layers.recurrent.cell import RNNCell
from evergraph.layers.recurrent.dynamic_rnn import dynamic_rnn
from evergraph.variables import get_variable


def _total(table: TensorLike, positions: Tensor, lengths: TensorLike) -> Tensor:
    """For each row of `positions`, the sum of those entries of the flattened table, up to its length."""
    entries = ops.gather(ops.reshape(table, [-1]), positions)
    return ops.reduce_sum(entries * ops.sequence_mask(lengths, ops.shape(positions)[1], entries.dtype), 1)


def crf_unary_score(tag_indices: TensorLike, sequence_lengths: TensorLike, inputs: TensorLike) -> Tensor:
    """The sum of the tags' own scores in each sequence."""
    tags = ops.cast(tag_indices, dtypes.int32)
    rows, steps, count = ops.unstack(ops.shape(inputs), 3)
    starts = ops.reshape(ops.range(rows * steps) * count, [rows, steps])
    return _total(inputs, starts + tags, sequence_lengths)


def crf_binary_score(
    tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The sum of the transitions' scores in each sequence."""
    tags = ops.cast(tag_indices, dtypes.int32)
    pairs = tags[:, :-1] * ops.shape(transition_params)[0] + tags[:, 1:]
    return _total(transition_params, pairs, convert_to_tensor(sequence_lengths) - 1)


def crf_sequence_score(
    inputs: TensorLike, tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The unnormalized score of each tag sequence."""
    own = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return own + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def crf_multitag_sequence_score(
    inputs: TensorLike, tag_bitmap: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The log of the summed scores of all sequences whose tags `tag_bitmap` allows."""
    inputs = convert_to_tensor(inputs)
    allowed = ops.where(tag_bitmap, inputs, ops.zeros_like(inputs) - np.inf)
    return crf_log_norm(allowed, sequence_lengths, transition_params)


def _sweep(cell: RNNCell, inputs: Tensor, lengths: TensorLike, dtype: Any) -> tuple[Tensor, Tensor, Tensor]:
    """Run `cell` from the first step's scores over the other steps: its outputs, state and step counts."""
    # A last step that never counts spares sequences of one step a branch of their own.
    later = ops.concat([inputs[:, 1:], inputs[:, :1]], 1)
    later.set_shape(inputs.shape)
    counts = ops.clip_by_value(ops.cast(lengths, dtypes.int32), 1, ops.shape(inputs)[1]) - 1
    return *dynamic_rnn(cell, later, counts, inputs[:, 0], dtype), counts


def crf_log_norm(inputs: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike) -> Tensor:
    """The log of the summed scores of all tag sequences. It is 0 for a length of 0."""
    inputs = convert_to_tensor(inputs)
    _, totals, _ = _sweep(CrfForwardRnnCell(transition_params), inputs, sequence_lengths, inputs.dtype)
    norm = ops.reduce_logsumexp(totals, [1])
    return ops.where(ops.less_equal(sequence_lengths, 0), ops.zeros_like(norm), norm)


def crf_log_likelihood(
    inputs: TensorLike, tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: Any = None
) -> tuple[Tensor, Any]:
    """Each tag sequence's log-likelihood, and the transitions: by default the variable `transitions`."""
    if transition_params is None:
        count = convert_to_tensor(inputs).shape[2].value
        transition_params = get_variable("transitions", [count, count])
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_decode(
    potentials: TensorLike, transition_params: TensorLike, sequence_length: TensorLike
) -> tuple[Tensor, Tensor]:
    """The best tags, which are 0 past each length, and their score."""
    potentials = convert_to_tensor(potentials)
    forward = CrfDecodeForwardRnnCell(transition_params)
    pointers, best, counts = _sweep(forward, potentials, sequence_length, dtypes.int32)
    last = ops.expand_dims(ops.argmax(best, 1, output_type=dtypes.int32), 1)
    backward = CrfDecodeBackwardRnnCell(forward.state_size)
    earlier, _ = dynamic_rnn(backward, ops.reverse_sequence(pointers, counts, 1), counts, last)
    tags = ops.reverse_sequence(ops.concat([last, earlier[:, :-1, 0]], 1), counts + 1, 1)
    tags.set_shape(potentials.shape[:2])
    return tags, ops.reduce_max(best, 1)


def viterbi_decode(score: np.ndarray, transition_params: np.ndarray) -> tuple[list[Any], Any]:
    """`crf_decode` for one sequence of shape `[time, tags]`, in NumPy."""
    score = np.asarray(score)
    best, pointers = score[0], []
    for own in score[1:]:
        candidates = best[:, None] + transition_params
        pointers.append(candidates.argmax(0).astype(np.int32))
        best = (own + candidates.max(0)).astype(score.dtype)
    path = [best.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return path[::-1], best.max()


class _TransitionCell(RNNCell):
    """A cell whose state is one score for each tag that the sequence so far may end in."""

    def __init__(self, transition_params: TensorLike) -> None:
        super().__init__()
        self._transition_params = ops.expand_dims(transition_params, 0)
        self._num_tags = self._transition_params.shape[1].value

    state_size = output_size = property(lambda self: self._num_tags)

    def _candidates(self, state: Tensor) -> Tensor:
        return ops.expand_dims(state, 2) + self._transition_params


class CrfForwardRnnCell(_TransitionCell):
    """A step of the forward algorithm."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        totals = inputs + ops.reduce_logsumexp(self._candidates(state), [1])
        return totals, totals


class CrfDecodeForwardRnnCell(_TransitionCell):
    """A step of Viterbi's algorithm. Its output is the best previous tag for each tag."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        candidates = self._candidates(state)
        return ops.argmax(candidates, 1, output_type=dtypes.int32), inputs + ops.reduce_max(candidates, [1])


class CrfDecodeBackwardRnnCell(RNNCell):
    """A step back along the pointers that `CrfDecodeForwardRnnCell` gave."""

    state_size = output_size = 1

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self._num_tags = num_tags

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        tags = ops.gather(inputs, state, axis=1, batch_dims=1)
        return tags, tags
