"""The decoders of 1.0's `tf.contrib.seq2seq`.

A decoder function takes `(time, cell_state, cell_input, cell_output, context_state)`, where the state and the
output are None before the first step. It gives `(done, cell_state, next_input, output, context_state)`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, nest
from evergraph.layers.recurrent.cell import RNNCell
from evergraph.layers.recurrent.dynamic_rnn import raw_rnn
from evergraph.legacy.tensorflow.linear import Scope
from evergraph.tf.contrib.layers import linear
from evergraph.variables import AUTO_REUSE, get_variable, variable_scope

State = Any  # a nest of tensors
Turn = tuple[Tensor | None, State, Tensor | None, Tensor | None, State]
DecoderFunction = Callable[[Tensor, State, Tensor | None, Tensor | None, State], Turn]
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
Projection = Callable[[Tensor], Tensor] | None


def dynamic_rnn_decoder(
    cell: RNNCell,
    decoder_fn: DecoderFunction,
    inputs: TensorLike = None,
    sequence_length: TensorLike = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Scope = None,
    name: str | None = None,
) -> tuple[Tensor, State, State]:
    """The outputs, the last state and the last context. With `done` None, `sequence_length` ends it."""

    def swapped(steps: Tensor) -> Tensor:
        return steps if time_major else ops.transpose(steps, [1, 0, 2])

    def turn(time: Tensor, output: Tensor | None, state: State, context: State) -> Turn:
        given = None if inputs is None else ops.gather(padded, time)
        done, state, next_input, output, context = decoder_fn(time, state, given, output, context)
        return time >= sequence_length if done is None else done, next_input, state, output, context

    with name_scope(name, "dynamic_rnn_decoder"):
        if inputs is not None:
            # The last turn asks for an input beyond the end.
            padded = ops.pad(swapped(convert_to_tensor(inputs)), [[0, 1], [0, 0], [0, 0]])
        outputs, state, context = raw_rnn(cell, turn, parallel_iterations, swap_memory, scope)
        return swapped(outputs.stack()), state, context


def simple_decoder_fn_train(encoder_state: State, name: str | None = None) -> DecoderFunction:
    """Feeds the given inputs."""
    return lambda time, state, given, output, context: (
        (None, encoder_state if state is None else state, given, output, context)
    )


def simple_decoder_fn_inference(
    output_fn: Projection,
    encoder_state: State,
    embeddings: TensorLike,
    start_of_sequence_id: TensorLike,
    end_of_sequence_id: TensorLike,
    maximum_length: TensorLike,
    num_decoder_symbols: TensorLike,
    dtype: DType = dtypes.int32,
    name: str | None = None,
) -> DecoderFunction:
    """Feeds each step's likeliest symbol to the next, for up to `maximum_length + 1` steps."""
    some_state = nest.flatten(encoder_state)[0]
    rows = some_state.shape[0].value or ops.shape(some_state)[0]

    def greedy(
        time: Tensor, state: State, given: Tensor | None, output: Tensor | None, context: State
    ) -> Turn:
        if given is not None:
            raise ValueError(
                f"Expected cell_input to be None, since inference makes its own, but saw: {given}"
            )
        if output is None:
            symbols = ops.fill([rows], ops.cast(start_of_sequence_id, dtype))
            # The first output only gives the shape of one row's logits.
            state, logits, ended = (
                encoder_state,
                ops.zeros([num_decoder_symbols]),
                ops.zeros([rows], dtypes.bool),
            )
        else:
            logits = output_fn(output) if output_fn else output
            symbols = ops.cast(ops.argmax(logits, 1), dtype)
            ended = ops.equal(symbols, ops.cast(end_of_sequence_id, dtype))
        done = ended | (time > ops.cast(maximum_length, time.dtype))
        return done, state, ops.gather(embeddings, symbols), logits, context

    return greedy


def _with_attention(inner: DecoderFunction, attend: Attend, keys: Tensor, values: Tensor) -> DecoderFunction:
    """Attention replaces the cell's output, and joins its next input."""

    def attending(
        time: Tensor, state: State, given: Tensor | None, output: Tensor | None, context: State
    ) -> Turn:
        attention = None if output is None else attend(output, keys, values)
        done, state, next_input, output, context = inner(time, state, given, attention, context)
        if attention is None:
            attention = ops.zeros_like(nest.flatten(state)[-1])
        return done, state, ops.concat([next_input, attention], 1), output, context

    return attending


def attention_decoder_fn_train(
    encoder_state: State,
    attention_keys: Tensor,
    attention_values: Tensor,
    attention_score_fn: Attend,
    attention_construct_fn: Attend,
    name: str | None = None,
) -> DecoderFunction:
    inner = simple_decoder_fn_train(encoder_state)
    return _with_attention(inner, attention_construct_fn, attention_keys, attention_values)


def attention_decoder_fn_inference(
    output_fn: Projection,
    encoder_state: State,
    attention_keys: Tensor,
    attention_values: Tensor,
    attention_score_fn: Attend,
    attention_construct_fn: Attend,
    embeddings: TensorLike,
    start_of_sequence_id: TensorLike,
    end_of_sequence_id: TensorLike,
    maximum_length: TensorLike,
    num_decoder_symbols: TensorLike,
    dtype: DType = dtypes.int32,
    name: str | None = None,
) -> DecoderFunction:
    limits = start_of_sequence_id, end_of_sequence_id, maximum_length, num_decoder_symbols
    inner = simple_decoder_fn_inference(output_fn, encoder_state, embeddings, *limits, dtype)
    return _with_attention(inner, attention_construct_fn, attention_keys, attention_values)


def prepare_attention(
    attention_states: Tensor, attention_option: str, num_units: int, reuse: bool = False
) -> tuple[Tensor, Tensor, Attend, Attend]:
    """The keys, the values, a function that weighs the values, and one that mixes that with the query."""
    if attention_option not in ("bahdanau", "luong"):
        raise ValueError(f"Unknown attention option {attention_option!r}: it is 'bahdanau' or 'luong'.")
    is_additive = attention_option == "bahdanau"
    with variable_scope("attention_keys", reuse=AUTO_REUSE) as scope:
        projected = linear(attention_states, num_units, biases_initializer=None, scope=scope)
    if is_additive:
        with variable_scope("attention_score", reuse=reuse):
            matrix, vector = get_variable("attnW", [num_units, num_units]), get_variable("attnV", [num_units])
    with variable_scope("attention_construct", reuse=AUTO_REUSE) as mixing:
        pass

    def weigh(query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        if is_additive:
            terms = vector * ops.tanh(keys + ops.matmul(query, matrix)[:, None])
        else:
            terms = keys * query[:, None]
        return ops.reduce_sum(ops.softmax(ops.reduce_sum(terms, 2))[:, :, None] * values, 1)

    def mix(query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        both = ops.concat([query, weigh(query, keys, values)], 1)
        return linear(both, num_units, biases_initializer=None, scope=mixing)

    return projected, attention_states, weigh, mix
