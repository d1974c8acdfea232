"""Beam search, with the length and coverage penalties of Wu et al. (2016)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.contrib.seq2seq.decoder import CellDecoder
from evergraph.contrib.seq2seq.helpers import as_lookup, of_rank
from evergraph.contrib.seq2seq.wrapper import AttentionWrapperState
from evergraph.graph import (
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    nest,
    static_value,
)
from evergraph.ops.recurrent import gather_tree


class BeamSearchDecoderState(NamedTuple):
    """The beams after a step. Each tensor starts with the axes `[batch, beam]`."""

    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any


class BeamSearchDecoderOutput(NamedTuple):
    """What a step chose: each beam's score, its new id, and the beam that it continues."""

    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    """The ids of whole beams, the best first, and the steps' choices from which they were traced."""

    predicted_ids: Any
    beam_search_decoder_output: Any


def tile_batch(t: Any, multiplier: Any, name: str | None = None) -> Any:
    """Repeat each row of each tensor in the nest `t`, the copies next to one another."""

    def tile(tensor: TensorLike) -> Tensor:
        tensor = convert_to_tensor(tensor, name="t")
        if not tensor.rank:
            raise ValueError(
                f"t must have statically known rank of 1 or more, but its shape is {tensor.shape}"
            )
        shape = ops.shape(tensor)
        copies = ops.tile(ops.expand_dims(tensor, 1), [1, multiplier] + [1] * (tensor.rank - 1))
        tiled = ops.reshape(copies, ops.concat(([shape[0] * multiplier], shape[1:]), 0))
        rows = None if isinstance(multiplier, Tensor) else tensor.shape[0] * multiplier
        tiled.set_shape(TensorShape([rows]).concatenate(tensor.shape[1:]))
        return tiled

    with name_scope(name, "tile_batch", nest.flatten(t)):
        return nest.map_structure(tile, t)


def gather_tree_from_array(t: Tensor, parent_ids: Tensor, sequence_length: Tensor) -> Tensor:
    """Reorder `[time, batch * beam, ...]` records so that each beam has those of its own ancestors."""
    steps, rows, width = (parent_ids.shape[axis].value or ops.shape(parent_ids)[axis] for axis in range(3))
    places = ops.tile(ops.expand_dims(ops.expand_dims(ops.range(width), 0), 0), [steps, rows, 1])
    longest = ops.cast(ops.reduce_max(sequence_length, 1), dtypes.int32)
    ancestors = gather_tree(places, parent_ids, longest, end_token=width + 1)
    inside = ops.transpose(ops.sequence_mask(sequence_length, steps), [2, 0, 1])
    beams = ops.where(inside, ancestors, places)

    def numbered(first: Any, second: Any) -> Tensor:
        return ops.tile(ops.reshape(ops.range(first), [-1, 1, 1]), [1, second, width])

    positions = ops.stack([numbered(steps, rows), ops.transpose(numbered(rows, steps), [1, 0, 2]), beams], -1)
    shape = ops.shape(t)
    return ops.reshape(ops.gather_nd(ops.reshape(t, [steps, rows, width, -1]), positions), shape)


def _has_rows(value: Any) -> bool:
    if isinstance(value, ops.TensorArray):
        return False
    if value.shape.ndims is None:
        raise ValueError(f"Expected tensor ({value}) to have known rank, but ndims == None.")
    return value.shape.ndims > 0


def _mean(parts: list[Tensor]) -> Tensor:
    if len(parts) == 1:
        return parts[0]
    return ops.reduce_mean(ops.concat([ops.expand_dims(part, -1) for part in parts], -1), -1)


def _mean_alignments(cell_state: Any) -> Tensor:
    """The mean over the attention layers in a cell's state, and over each one's mechanisms."""
    layers = [cell_state] if isinstance(cell_state, AttentionWrapperState) else cell_state
    layers = layers if isinstance(layers, tuple | list) else []
    found = [nest.flatten(each.alignments) for each in layers if isinstance(each, AttentionWrapperState)]
    if not found:
        raise ValueError("coverage_penalty_weight must be 0.0 if no cell is attentional.")
    return _mean([_mean(parts) for parts in found])


def _is_zero(weight: Any) -> bool:
    return bool((static_value(weight) if isinstance(weight, Tensor) else weight) == 0)


class BeamSearchDecoder(CellDecoder):
    """Keep the `beam_width` best continuations of each row. The initial state comes from `tile_batch`.

    With `reorder_tensor_arrays`, TensorArrays in the final state, such as an alignment history, become
    tensors that follow each beam's ancestors.
    """

    tracks_own_finished = True

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Any,
        beam_width: Any,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        super().__init__(cell, output_layer)
        self._embedding_fn, self._reorder_tensor_arrays = as_lookup(embedding), reorder_tensor_arrays
        self._length_penalty_weight = length_penalty_weight
        self._coverage_penalty_weight = coverage_penalty_weight
        tokens = of_rank(1, start_tokens, "start_tokens", dtypes.int32)
        self._end_token = of_rank(0, end_token, "end_token", dtypes.int32)
        self._batch_size, self._beam_width = ops.size(start_tokens), beam_width
        self._known_beams = TensorShape(
            [tokens.shape[0], None if isinstance(beam_width, Tensor) else beam_width]
        )
        self._initial_cell_state = nest.map_structure(self._split, initial_state)
        self._start_tokens = ops.tile(ops.expand_dims(tokens, 1), [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)
        # The beams start out alike, so only the first may be continued.
        self._finished = self._first_beam(False, True, dtypes.bool)

    def _first_beam(self, first: TensorLike, others: TensorLike, dtype: DType) -> Tensor:
        return ops.one_hot(
            ops.zeros([self._batch_size], dtypes.int32), self._beam_width, first, others, dtype=dtype
        )

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def output_size(self) -> Any:
        return BeamSearchDecoderOutput(*[TensorShape([self._beam_width])] * 3)

    @property
    def output_dtype(self) -> Any:
        dtype = nest.flatten(self._initial_cell_state)[0].dtype
        return BeamSearchDecoderOutput(dtype, dtypes.int32, dtypes.int32)

    def _split(self, value: Any) -> Any:
        """`[batch * beam, ...]` as `[batch, beam, ...]`. Scalars and TensorArrays stay as they are."""
        if not _has_rows(value):
            return value
        shape = ops.shape(value)
        split = ops.reshape(value, ops.concat(([self._batch_size, self._beam_width], shape[1:]), 0))
        split.set_shape(self._known_beams.concatenate(value.shape[1:]))
        return split

    def _merged(self, value: Any) -> Any:
        """The inverse of `_split`."""
        if not _has_rows(value):
            return value
        shape = ops.shape(value)
        merged = ops.reshape(value, ops.concat(([self._batch_size * self._beam_width], shape[2:]), 0))
        merged.set_shape(TensorShape([self._known_beams.num_elements()]).concatenate(value.shape[2:]))
        return merged

    def _attention(self, cell_state: Any) -> Tensor | None:
        return None if _is_zero(self._coverage_penalty_weight) else _mean_alignments(cell_state)

    def initialize(self, name: str | None = None) -> Any:
        dtype = self.output_dtype.scores
        possible, impossible = convert_to_tensor(0.0, dtype), convert_to_tensor(-math.inf, dtype)
        attention = self._attention(self._initial_cell_state)
        state = BeamSearchDecoderState(
            cell_state=self._initial_cell_state,
            log_probs=self._first_beam(possible, impossible, dtype),
            finished=self._finished,
            lengths=ops.zeros([self._batch_size, self._beam_width], dtypes.int64),
            accumulated_attention_probs=() if attention is None else attention,
        )
        return self._finished, self._start_inputs, state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        with name_scope(name, "BeamSearchDecoderStep"):
            results = self._cell(*nest.map_structure(self._merged, (inputs, state.cell_state)))
            outputs, cell_state = nest.map_structure(self._split, results)
            output, state = self._best_continuations(self._projected(outputs), cell_state, state)
            inputs = ops.cond(
                ops.reduce_all(state.finished),
                lambda: self._start_inputs,
                lambda: self._embedding_fn(output.predicted_ids),
            )
        return output, state, inputs, state.finished

    def _log_probs(self, logits: Tensor, finished: Tensor) -> Tensor:
        """A finished beam goes on only with the end token, at no cost."""
        log_probs, dtype = ops.log_softmax(logits), logits.dtype
        count = ops.shape(log_probs)[2]
        only_end = ops.one_hot(self._end_token, count, convert_to_tensor(0.0, dtype), dtype.min, dtype=dtype)
        only_end = ops.tile(ops.reshape(only_end, [1, 1, -1]), ops.concat([ops.shape(finished), [1]], 0))
        return ops.where_v2(ops.tile(ops.expand_dims(finished, 2), [1, 1, count]), only_end, log_probs)

    def _lengths(self, lengths: Tensor, going: Tensor, count: TensorLike, dtype: DType) -> Tensor:
        """The length of each beam after each id, which only a penalty reads. The end token does not count."""
        dtype = lengths.dtype if _is_zero(self._length_penalty_weight) else dtype
        ends = ops.fill([self._batch_size, self._beam_width], self._end_token)
        grows = ops.one_hot(ends, count, ops.cast(0, dtype), ops.cast(1, dtype), dtype=dtype)
        return grows * ops.expand_dims(ops.cast(going, dtype), 2) + ops.expand_dims(
            ops.cast(lengths, dtype), 2
        )

    def _scores(self, totals: Tensor, lengths: Tensor, finished: Tensor, attended: Any) -> Tensor:
        dtype = totals.dtype
        weight = convert_to_tensor(self._length_penalty_weight, dtype, "penalty_factor")
        if _is_zero(weight):
            scores = totals / convert_to_tensor(1.0, dtype)
        else:
            scores = totals / ops.div((5.0 + lengths) ** weight, 6.0**weight)
        weight = convert_to_tensor(self._coverage_penalty_weight, dtype, "coverage_penalty_weight")
        if _is_zero(weight):
            return scores
        # Finished beams pay for each step of the memory that got less than one unit of attention.
        # Padding gets no attention at all, and costs nothing.
        covered = ops.minimum(ops.where(ops.equal(attended, 0), ops.ones_like(attended), attended), 1.0)
        penalty = ops.reduce_sum(ops.log(covered), 2) * ops.cast(finished, dtype)
        return scores + ops.expand_dims(penalty * weight, 2)

    def _chosen(self, choices: Tensor, value: Any, options: Any, flat: list[Any]) -> Any:
        """In each row of `value`, the `choices` among its `options`, which `flat` puts on the first axis."""
        if not _has_rows(value) or value.rank < len(flat):
            return value
        with name_scope("tensor_gather_helper"):
            starts = ops.expand_dims(ops.range(self._batch_size) * options, 1)
            positions = ops.reshape(choices + starts, [-1])
            picked = ops.gather(ops.reshape(value, flat), positions)
            kept = value.rank if len(flat) > 1 else 2
            picked = ops.reshape(picked, ops.shape(value)[:kept], name="output")
        picked.set_shape(self._known_beams.concatenate(value.shape[2:kept]))
        return picked

    def _best_continuations(self, logits: Tensor, cell_state: Any, beams: BeamSearchDecoderState) -> Any:
        width, going = self._beam_width, ops.logical_not(beams.finished)
        log_probs = self._log_probs(logits, beams.finished)
        totals = ops.expand_dims(beams.log_probs, 2) + log_probs
        count = logits.shape[-1].value or ops.shape(logits)[-1]
        lengths = self._lengths(beams.lengths, going, count, logits.dtype)
        attended = beams.accumulated_attention_probs
        if (attention := self._attention(cell_state)) is not None:
            attended = attended + attention * ops.expand_dims(ops.cast(going, attention.dtype), 2)
        scores = ops.reshape(self._scores(totals, lengths, beams.finished, attended), [self._batch_size, -1])
        scores, choices = ops.top_k(scores, convert_to_tensor(width, dtypes.int32, "beam_width"))
        scores.set_shape(self._known_beams)
        choices.set_shape(self._known_beams)

        log_probs = self._chosen(choices, totals, width * count, [-1])
        ids, parents = ops.mod(choices, count), ops.cast(choices / count, dtypes.int32)
        ended = self._chosen(parents, beams.finished, width, [-1])
        finished = ops.logical_or(ended, ops.equal(ids, self._end_token))
        grown = ops.cast(ops.logical_not(ended), dtypes.int64)
        lengths = self._chosen(parents, beams.lengths, width, [-1]) + grown
        attended, cell_state = nest.map_structure(
            lambda value: self._chosen(parents, value, width, [self._batch_size * width, -1]),
            (attended, cell_state),
        )
        state = BeamSearchDecoderState(cell_state, log_probs, finished, lengths, attended)
        return BeamSearchDecoderOutput(scores, ids, parents), state

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        lengths = final_state.lengths
        longest = ops.cast(ops.reduce_max(lengths, axis=1), dtypes.int32)
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, longest, self._end_token)

        def reordered(value: Any) -> Any:
            if not isinstance(value, ops.TensorArray) or not self._has_beams(value.element_shape):
                return value
            records = value.stack()
            with control_dependencies([self._check_beams(records)]):
                return gather_tree_from_array(records, outputs.parent_ids, lengths)

        if self._reorder_tensor_arrays:
            final_state = final_state._replace(
                cell_state=nest.map_structure(reordered, final_state.cell_state)
            )
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state

    def _check_beams(self, records: Tensor) -> Operation:
        shape = ops.shape(records)
        fits = ops.equal(shape[1], self._batch_size * self._beam_width)
        if records.rank != 2:
            fits |= ops.equal(shape[1], self._batch_size) & ops.equal(shape[2], self._beam_width)
        complaint = (
            "TensorArray reordering expects elements to be reshapable to [batch_size, beam_size, -1]. "
            "To leave such an array as it is, pass reorder_tensor_arrays=False."
        )
        return ops.Assert(fits, [complaint])

    def _has_beams(self, shape: TensorShape) -> bool:
        """Whether 1.15 reorders an array of such elements: only where static sizes leave it in doubt."""
        if not shape.ndims:
            return False
        rows, *rest = shape.as_list()
        if rows is None or not self._known_beams.is_fully_defined():
            return True
        is_merged = rows == self._known_beams.num_elements()
        return is_merged and (rest[:1] in ([], [None]) or shape[:2] == self._known_beams)
