"""Linear-chain conditional random fields: likelihoods and best paths.

Scores have the shape `[batch, time, tags]`, and `transition_params[i, j]` scores tag j after tag i.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, constant, convert_to_tensor, dtypes
from evergraph.layers.recurrent.cell import RNNCell
from evergraph.layers.recurrent.dynamic_rnn import dynamic_rnn
from evergraph.ops.control_flow.cond import smart_cond
from evergraph.variables import get_variable

_Result = TypeVar("_Result")


def _by_length(inputs: Tensor, one_step: Callable[[], _Result], many_steps: Callable[[], _Result]) -> _Result:
    """Sequences of one step have no transitions, and a recurrent layer cannot run over no steps."""
    steps = inputs.shape[1].value or ops.shape(inputs)[1]
    return smart_cond(ops.equal(steps, 1), one_step, many_steps)


def _zero_where_empty(lengths: TensorLike, scores: Tensor) -> Tensor:
    return ops.where(ops.less_equal(lengths, 0), ops.zeros_like(scores), scores)


def crf_unary_score(tag_indices: TensorLike, sequence_lengths: TensorLike, inputs: TensorLike) -> Tensor:
    """The sum of the tags' own scores in each sequence."""
    tags = convert_to_tensor(tag_indices)
    rows, steps, count = (ops.shape(inputs)[axis] for axis in range(3))
    table = ops.reshape(inputs, [-1])
    starts = ops.expand_dims(ops.range(rows) * steps * count, 1) + ops.expand_dims(
        ops.range(steps) * count, 0
    )
    scores = ops.gather(table, ops.reshape(ops.cast(starts, tags.dtype) + tags, [-1]))
    scores = ops.reshape(scores, [rows, steps])
    return ops.reduce_sum(scores * ops.sequence_mask(sequence_lengths, ops.shape(tags)[1], scores.dtype), 1)


def crf_binary_score(
    tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The sum of the transitions' scores in each sequence."""
    tags, table = convert_to_tensor(tag_indices), convert_to_tensor(transition_params)
    count = table.shape[0].value or ops.shape(table, out_type=tags.dtype)[0]
    moves = ops.shape(tags)[1] - 1
    before, after = (ops.slice(tags, [0, first], [-1, moves]) for first in (0, 1))
    pairs = before * count + after
    scores = ops.gather(ops.reshape(table, [-1]), pairs)
    counted = ops.sequence_mask(sequence_lengths, ops.shape(tags)[1], scores.dtype)
    return ops.reduce_sum(scores * ops.slice(counted, [0, 1], [-1, -1]), 1)


def crf_sequence_score(
    inputs: TensorLike, tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The unnormalized score of each tag sequence."""
    scores, tags = convert_to_tensor(inputs), convert_to_tensor(tag_indices)

    def one_step() -> Tensor:
        rows = ops.reshape(ops.range(ops.shape(scores, out_type=tags.dtype)[0]), [-1, 1])
        own = ops.gather_nd(ops.squeeze(scores, [1]), ops.concat([rows, tags], 1))
        return _zero_where_empty(sequence_lengths, own)

    def many_steps() -> Tensor:
        own = crf_unary_score(tags, sequence_lengths, scores)
        return own + crf_binary_score(tags, sequence_lengths, transition_params)

    return _by_length(scores, one_step, many_steps)


def crf_multitag_sequence_score(
    inputs: TensorLike, tag_bitmap: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Tensor:
    """The log of the summed scores of all sequences whose tags `tag_bitmap` allows."""
    scores = convert_to_tensor(inputs)

    def allowed() -> Tensor:
        never = np.array(-np.inf, scores.dtype.numpy)
        return ops.where(tag_bitmap, scores, ops.fill(ops.shape(scores), never))

    return _by_length(
        scores,
        lambda: ops.reduce_logsumexp(allowed(), [1, 2]),
        lambda: crf_log_norm(allowed(), sequence_lengths, transition_params),
    )


def _first_step(scores: Tensor) -> Tensor:
    return ops.squeeze(ops.slice(scores, [0, 0, 0], [-1, 1, -1]), [1])


def _later_steps(scores: Tensor) -> Tensor:
    return ops.slice(scores, [0, 1, 0], [-1, -1, -1])


def _transition_counts(lengths: TensorLike) -> Tensor:
    lengths = convert_to_tensor(lengths)
    return ops.maximum(constant(0, lengths.dtype), lengths - 1)


def crf_log_norm(inputs: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike) -> Tensor:
    """The log of the summed scores of all tag sequences. It is 0 for a length of 0."""
    scores = convert_to_tensor(inputs)
    first = _first_step(scores)

    def norm(totals: Tensor) -> Tensor:
        return _zero_where_empty(sequence_lengths, ops.reduce_logsumexp(totals, [1]))

    def many_steps() -> Tensor:
        later, cell = _later_steps(scores), CrfForwardRnnCell(transition_params)
        return norm(dynamic_rnn(cell, later, _transition_counts(sequence_lengths), first, scores.dtype)[1])

    return _by_length(scores, lambda: norm(first), many_steps)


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
    scores = convert_to_tensor(potentials)

    def one_step() -> tuple[Tensor, Tensor]:
        only = ops.squeeze(scores, [1])
        tags, best = ops.expand_dims(ops.argmax(only, 1), 1), ops.reduce_max(only, 1)
        return ops.cast(tags, dtypes.int32), best

    def many_steps() -> tuple[Tensor, Tensor]:
        forward = CrfDecodeForwardRnnCell(transition_params)
        first, later, counts = _first_step(scores), _later_steps(scores), _transition_counts(sequence_length)
        pointers, best = dynamic_rnn(forward, later, counts, first, dtypes.int32)
        pointers = ops.reverse_sequence(pointers, counts, 1)
        last = ops.expand_dims(ops.cast(ops.argmax(best, 1), dtypes.int32), -1)
        earlier, _ = dynamic_rnn(CrfDecodeBackwardRnnCell(forward.state_size), pointers, counts, last)
        backwards = ops.concat([last, ops.squeeze(earlier, [2])], 1)
        return ops.reverse_sequence(backwards, sequence_length, 1), ops.reduce_max(best, 1)

    return _by_length(scores, one_step, many_steps)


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
        best = inputs + ops.reduce_max(candidates, [1])
        return ops.cast(ops.argmax(candidates, 1), dtypes.int32), best


class CrfDecodeBackwardRnnCell(RNNCell):
    """A step back along the pointers that `CrfDecodeForwardRnnCell` gave."""

    state_size = output_size = 1

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self._num_tags = num_tags

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        later = ops.squeeze(state, [1])
        tags = ops.expand_dims(
            ops.gather_nd(inputs, ops.stack([ops.range(ops.shape(inputs)[0]), later], 1)), -1
        )
        return tags, tags
