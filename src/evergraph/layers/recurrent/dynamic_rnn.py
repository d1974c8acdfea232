"""Running a cell in a `while_loop`, for as many steps as each batch has."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    constant,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
    nest,
)
from evergraph.layers.recurrent.cell import assert_like_rnncell
from evergraph.layers.recurrent.sizes import (
    best_effort_input_batch_size,
    element_shape,
    joined_shape,
    pin_shape,
    transpose_batch_time,
)
from evergraph.layers.recurrent.stepping import (
    caching_scope,
    first_state,
    output_dtype,
    restore_shapes,
    step,
    unless_finished,
)
from evergraph.variables import variable_scope


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Run `cell` over inputs of shape `[batch, time, ...]`, and give all outputs and the last state.

    Past its `sequence_length`, a row's outputs are zero and its state stays as it was.

    Args:
        cell: An `RNNCell`.
        inputs: A tensor, or a nest of them.
        sequence_length: Each row's number of steps.
        initial_state: By default zeros, for which `dtype` must be given.
        parallel_iterations, swap_memory: Hints that change nothing.
        time_major: The inputs and outputs are `[time, batch, ...]`.
        scope: The variable scope, by default "rnn".
    """
    assert_like_rnncell("cell", cell)
    with caching_scope(scope or "rnn"):
        sequences = [convert_to_tensor(tensor) for tensor in nest.flatten(inputs)]
        if not time_major:
            sequences = [transpose_batch_time(tensor) for tensor in sequences]
        lengths = None
        if sequence_length is not None:
            lengths = ops.cast(sequence_length, dtypes.int32)
            if lengths.rank not in (None, 1):
                raise ValueError(
                    f"sequence_length must be a vector of length batch_size, but saw shape: {lengths.shape}"
                )
            lengths = ops.identity(lengths, name="sequence_length")
        batch_size = best_effort_input_batch_size(sequences)
        state = first_state(cell, initial_state, batch_size, dtype)
        if lengths is not None and not executing_eagerly():
            lengths = _with_one_per_row(lengths, batch_size)
        options = {"parallel_iterations": parallel_iterations or 32, "swap_memory": swap_memory}
        outputs, state = _loop(cell, nest.pack_sequence_as(inputs, sequences), state, lengths, dtype, options)
        return outputs if time_major else nest.map_structure(transpose_batch_time, outputs), state


def _with_one_per_row(lengths: Tensor, batch_size: Any) -> Tensor:
    shape, expected = ops.shape(lengths), ops.stack([batch_size])
    message = [f"Expected shape for Tensor {lengths.label} is ", expected, " but saw shape: ", shape]
    with control_dependencies([ops.Assert(ops.reduce_all(ops.equal(shape, expected)), message)]):
        return ops.identity(lengths, name="CheckSeqLen")


def _steps_and_rows(sequences: list[Tensor]) -> list[int | None]:
    """The static sizes of the first two axes, on which all the inputs must agree."""
    shapes = [tensor.shape.with_rank_at_least(3) for tensor in sequences]
    for index, shape in enumerate(shapes):
        if not shape[2:].is_fully_defined():
            raise ValueError(
                "Input size (depth of inputs) must be accessible via shape inference, but saw value None "
                f"in input {index}, whose time-major shape is {shape}. Use set_shape or reshape on it."
            )
        for axis, what in enumerate(["Time steps", "Batch_size"]):
            if shape.as_list()[axis] != shapes[0].as_list()[axis]:
                raise ValueError(f"{what} is not the same for all the elements in the input: {shapes}")
    return shapes[0][:2].as_list()


def _loop(
    cell: Any, inputs: Any, state: Any, lengths: Tensor | None, dtype: Any, options: dict[str, Any]
) -> tuple[Any, Any]:
    sequences, sizes = nest.flatten(inputs), nest.flatten(cell.output_size)
    steps = ops.shape(sequences[0])[0]
    batch_size = best_effort_input_batch_size(sequences)
    known_steps, known_rows = _steps_and_rows(sequences)
    dtype = output_dtype(dtype, state)
    zeros = [ops.zeros(joined_shape(batch_size, size), dtype) for size in sizes]
    longest = steps
    if lengths is not None:
        ops.reduce_min(lengths)  # unused, but graph-level seeds count it
        longest = ops.reduce_max(lengths)
    start = constant(0, dtypes.int32, name="time")
    with name_scope("dynamic_rnn") as prefix:
        pass

    def array(name: str, dtype: Any, shape: Any) -> Any:
        return ops.TensorArray(dtype, steps, element_shape=shape, tensor_array_name=prefix + name)

    sinks = tuple(
        array(f"output_{i}", dtype, element_shape(known_rows, size)) for i, size in enumerate(sizes)
    )
    sources = [array(f"input_{i}", each.dtype, each.shape[1:]) for i, each in enumerate(sequences)]
    sources = [source.unstack(each) for source, each in zip(sources, sequences)]

    def advance(time: Tensor, sinks: Any, state: Any) -> Any:
        current = nest.pack_sequence_as(inputs, [source.read(time) for source in sources])
        finished = None if lengths is None else time >= lengths
        output, new_state = step(cell, current, state)
        outputs = nest.flatten(output)
        if finished is not None:
            outputs = unless_finished(finished, zeros, outputs)
            new_state = unless_finished(finished, state, new_state)
            restore_shapes([zeros, state], [outputs, new_state])
        sinks = tuple(sink.write(time, each) for sink, each in zip(sinks, outputs))
        return time + 1, sinks, new_state

    # At least one step runs, so that the outputs exist. Stacking fills the unwritten steps with zeros.
    bound = steps if executing_eagerly() else ops.minimum(steps, ops.maximum(1, longest))
    _, sinks, state = ops.while_loop(
        lambda time, *_: time < bound, advance, (start, sinks, state), maximum_iterations=steps, **options
    )
    stacked = [sink.stack() for sink in sinks]
    outputs = [pin_shape(each, [known_steps, known_rows], size) for each, size in zip(stacked, sizes)]
    return nest.pack_sequence_as(cell.output_size, outputs), state


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """`dynamic_rnn` both ways: a pair of outputs, both in the inputs' order, and a pair of states."""
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    time_axis, batch_axis = (0, 1) if time_major else (1, 0)

    def reverse(tensor: Tensor) -> Tensor:
        if sequence_length is None:
            return ops.reverse(tensor, [time_axis])
        return ops.reverse_sequence(tensor, sequence_length, time_axis, batch_axis)

    options = (dtype, parallel_iterations, swap_memory, time_major)
    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw") as own:
            forward, state_fw = dynamic_rnn(cell_fw, inputs, sequence_length, initial_state_fw, *options, own)
        with variable_scope("bw") as own:
            inputs = nest.map_structure(reverse, inputs)
            backward, state_bw = dynamic_rnn(
                cell_bw, inputs, sequence_length, initial_state_bw, *options, own
            )
    return (forward, nest.map_structure(reverse, backward)), (state_fw, state_bw)


def raw_rnn(
    cell: Any,
    loop_fn: Callable[[Any, Any, Any, Any], Any],
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Run `cell` on inputs that `loop_fn` makes, and give the emitted TensorArrays and the last states.

    `loop_fn(time, cell_output, cell_state, loop_state)` gives `(finished, next_input, next_cell_state,
    emit_output, next_loop_state)`. Its first call has None for all but the time, and its `emit_output`
    then is None, for the cell's output, or an example of one row.
    """
    assert_like_rnncell("cell", cell)
    if not callable(loop_fn):
        raise TypeError(f"loop_fn must be a callable, not {loop_fn!r}")
    with caching_scope(scope or "rnn"):
        start = constant(0, dtypes.int32)
        finished, inputs, state, example, memory = loop_fn(start, None, None, None)
        has_memory = memory is not None
        memory = memory if has_memory else constant(0, dtypes.int32)
        first = nest.flatten(inputs)
        rows = first[0].shape[0]
        for tensor in first:
            rows.merge_with(tensor.shape[0])
        batch_size = ops.shape(first[0])[0] if rows.value is None else rows.value
        nest.assert_same_structure(state, cell.state_size)
        state = nest.map_structure(convert_to_tensor, state)
        if example is None:
            example, dtype = cell.output_size, nest.flatten(state)[0].dtype
            kinds = [(size, dtype) for size in nest.flatten(example)]
        else:
            kinds = [
                (each.shape if each.shape.is_fully_defined() else ops.shape(each), each.dtype)
                for each in nest.flatten(example)
            ]
        sinks = [
            ops.TensorArray(
                dtype, 0, True, element_shape=element_shape(rows.value, size), name=f"rnn_output_{i}"
            )
            for i, (size, dtype) in enumerate(kinds)
        ]
        zeros = [ops.zeros(joined_shape(batch_size, size), dtype) for size, dtype in kinds]

        def advance(time: Tensor, finished: Tensor, inputs: Any, sinks: Any, state: Any, memory: Any) -> Any:
            output, new_state = cell(inputs, state)
            nest.assert_same_structure(cell.output_size, output)
            later = time + 1
            stopping, next_inputs, new_state, emitted, new_memory = loop_fn(
                later, output, new_state, memory if has_memory else None
            )
            nest.assert_same_structure(inputs, next_inputs)
            emitted = unless_finished(finished, nest.pack_sequence_as(example, zeros), emitted)
            new_state = unless_finished(finished, state, new_state)
            sinks = [sink.write(time, each) for sink, each in zip(sinks, nest.flatten(emitted))]
            memory = memory if new_memory is None else new_memory
            return later, ops.logical_or(finished, stopping), next_inputs, sinks, new_state, memory

        *_, sinks, state, memory = ops.while_loop(
            lambda _, finished, *rest: ops.logical_not(ops.reduce_all(finished)),
            advance,
            [start, finished, inputs, sinks, state, memory],
            parallel_iterations=parallel_iterations or 32,
            swap_memory=swap_memory,
        )
        return nest.pack_sequence_as(example, sinks), state, memory if has_memory else None
