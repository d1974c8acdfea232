"""Running a cell over a list of inputs, with ops of its own for each step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorShape, control_dependencies, convert_to_tensor, dtypes, nest
from evergraph.layers.recurrent.cell import assert_like_rnncell
from evergraph.layers.recurrent.sizes import joined_shape, pin_shape
from evergraph.layers.recurrent.stepping import (
    caching_scope,
    first_state,
    output_dtype,
    restore_shapes,
    step,
    unless_finished,
)
from evergraph.variables import variable_scope


def _check_steps(inputs: Any) -> None:
    if not nest.is_nested(inputs):
        raise TypeError("inputs must be a sequence, with one entry for each step: see tf.unstack.")
    if not inputs:
        raise ValueError("inputs must not be empty")


def _known_rows(inputs: Any) -> int | None:
    """The static batch size. Every other size must be known."""
    first = nest.flatten(inputs)[0]
    rows = first.shape[0]
    for tensor in nest.flatten(inputs) if first.shape.ndims != 1 else []:
        shape = tensor.shape.with_rank_at_least(2)
        rows.merge_with(shape[0])
        if shape.ndims is not None and not shape[1:].is_fully_defined():
            raise ValueError(
                f"Input size must be accessible via shape inference, but saw value None in the shape {shape}."
            )
    return rows.value


def _masked_step(cell: Any, lengths: Any, zeros: Any) -> Callable[[int, Any, Any], Any]:
    """A step that leaves finished rows alone, and skips the cell once all have finished."""
    lengths = ops.cast(lengths, dtypes.int32)
    shortest, longest = ops.reduce_min(lengths), ops.reduce_max(lengths)

    def advance(time: int, inputs: Any, state: Any) -> Any:
        finished = time >= lengths
        old = nest.flatten([zeros, state])

        def run_cell() -> Any:
            output, new_state = step(cell, inputs, state)
            nest.assert_same_structure(state, new_state)
            new = nest.flatten([output, new_state])
            return ops.cond(time < shortest, lambda: new, lambda: unless_finished(finished, old, new))

        results = ops.cond(time >= longest, lambda: old, run_cell)
        restore_shapes(old, results)
        return nest.pack_sequence_as([zeros, state], results)

    return advance


def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Run `cell` over a list of batches, and give the list of outputs and the last state."""
    assert_like_rnncell("cell", cell)
    _check_steps(inputs)
    with caching_scope(scope or "rnn") as opened:
        rows = _known_rows(inputs)
        batch_size = rows or ops.shape(nest.flatten(inputs)[0])[0]
        state = first_state(cell, initial_state, batch_size, dtype)
        masked = None
        if sequence_length is not None:
            lengths = convert_to_tensor(sequence_length, name="sequence_length")
            if lengths.rank not in (None, 1):
                raise ValueError(
                    f"sequence_length must be a vector of length batch_size, not {lengths.shape}"
                )
            dtype = output_dtype(dtype, state)
            zeros = nest.map_structure(
                lambda size: pin_shape(ops.zeros(joined_shape(batch_size, size), dtype), [rows], size),
                cell.output_size,
            )
            masked = _masked_step(cell, lengths, zeros)
        outputs = []
        for time, current in enumerate(inputs):
            if time:
                opened.reuse_variables()
            output, state = masked(time, current, state) if masked else step(cell, current, state)
            outputs.append(output)
        return outputs, state


def static_state_saving_rnn(
    cell: Any,
    inputs: Sequence[Any],
    state_saver: Any,
    state_name: Any,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """`static_rnn` from `state_saver.state(name)`. Running the last output or the state saves the new one."""
    size, names = cell.state_size, nest.flatten(state_name)
    if nest.is_nested(size) != nest.is_nested(state_name) or len(names) != len(nest.flatten(size)):
        raise ValueError(f"state_name should be the same type as cell.state_size: {state_name} vs. {size}")
    state = nest.pack_sequence_as(size, [state_saver.state(name) for name in names])
    outputs, state = static_rnn(cell, inputs, state, sequence_length=sequence_length, scope=scope)
    with control_dependencies(list(map(state_saver.save_state, names, nest.flatten(state)))):
        outputs[-1] = nest.map_structure(ops.identity, outputs[-1])
        return outputs, nest.map_structure(ops.identity, state)


def _reversed_steps(input_seq: Sequence[Any], lengths: Any) -> list[Any]:
    """The steps with each row reversed within its length."""
    if lengths is None:
        return list(reversed(input_seq))

    def reverse(sequence: Sequence[Tensor]) -> list[Tensor]:
        shape = TensorShape(None)
        for tensor in sequence:
            shape = shape.merge_with(tensor.shape)
        stacked = ops.stack(sequence)
        tensors = ops.unstack(ops.reverse_sequence(stacked, lengths, 0, 1))
        for tensor in tensors:
            tensor.set_shape(shape)
        return tensors

    columns = [reverse(sequence) for sequence in zip(*map(nest.flatten, input_seq))]
    return [nest.pack_sequence_as(input_seq[0], list(parts)) for parts in zip(*columns)]


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any, Any]:
    """`static_rnn` in both directions: each step's two outputs side by side, and the two last states."""
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    _check_steps(inputs)
    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw") as own:
            forward, state_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length, own)
        with variable_scope("bw") as own:
            inputs = _reversed_steps(inputs, sequence_length)
            backward, state_bw = static_rnn(cell_bw, inputs, initial_state_bw, dtype, sequence_length, own)
    backward = _reversed_steps(backward, sequence_length)
    return nest.map_structure(lambda *pair: ops.concat(pair, 1), forward, backward), state_fw, state_bw
