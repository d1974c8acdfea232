"""Decoders that unroll a cell over a list of inputs, or over its own outputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.rnn.attention import attend
from evergraph.graph import Tensor, convert_to_tensor, nest
from evergraph.layers.recurrent.linear import project
from evergraph.variables import get_variable, get_variable_scope, variable_scope

LoopFunction = Callable[[Any, int], Any]


def _steps(inputs: Iterable[Any], outputs: list[Any], loop_function: LoopFunction | None) -> Iterator[Any]:
    """Each step's input, given the outputs so far. From the second step on, the scope reuses."""
    for index, given in enumerate(inputs):
        if index:
            get_variable_scope().reuse_variables()
        if index and loop_function is not None:
            with variable_scope("loop_function", reuse=True):
                given = loop_function(outputs[-1], index)
        yield given


def rnn_decoder(
    decoder_inputs: Iterable[Any],
    initial_state: Any,
    cell: Any,
    loop_function: LoopFunction | None = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Run `cell` over the inputs. `loop_function(previous_output, i)` replaces all but the first."""
    outputs: list[Any] = []
    state = initial_state
    with variable_scope(scope or "rnn_decoder"):
        for inputs in _steps(decoder_inputs, outputs, loop_function):
            output, state = cell(inputs, state)
            outputs.append(output)
    return outputs, state


def extract_argmax_and_embed(
    embedding: Any, output_projection: Any = None, update_embedding: bool = True
) -> LoopFunction:
    """A loop function that feeds back the embedding of the likeliest symbol."""

    def embed(previous: Tensor, _: int) -> Tensor:
        logits = previous if output_projection is None else ops.xw_plus_b(previous, *output_projection)
        inputs = ops.embedding_lookup(embedding, ops.argmax(logits, 1))
        return inputs if update_embedding else ops.stop_gradient(inputs)

    return embed


def check_projection(output_projection: Any, num_symbols: int, dtype: Any) -> None:
    """Raise ValueError unless the pair of weights and biases gives `num_symbols` logits."""
    if output_projection is not None:
        for part, shape in zip(output_projection, ([None, num_symbols], [num_symbols])):
            convert_to_tensor(part, dtype).shape.assert_is_compatible_with(shape)


def embedding_rnn_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """`rnn_decoder` on embedded symbols. With `feed_previous` it decodes greedily from the first."""
    with variable_scope(scope or "embedding_rnn_decoder") as opened:
        check_projection(output_projection, num_symbols, opened.dtype)
        embedding = get_variable("embedding", [num_symbols, embedding_size])
        greedy = extract_argmax_and_embed(embedding, output_projection, update_embedding_for_previous)
        inputs = (ops.embedding_lookup(embedding, symbols) for symbols in decoder_inputs)
        return rnn_decoder(inputs, initial_state, cell, greedy if feed_previous else None)


def attention_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Any,
    attention_states: Tensor,
    cell: Any,
    output_size: int | None = None,
    num_heads: int = 1,
    loop_function: LoopFunction | None = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """`rnn_decoder` whose state queries `attention_states`; the answers join its input and its output.

    The first step's answers are zeros or, with `initial_state_attention`, those to the initial state.
    """
    if not decoder_inputs:
        raise ValueError("Must provide at least 1 input to attention decoder.")
    if num_heads < 1:
        raise ValueError(f"With less than 1 heads, use a non-attention decoder: num_heads is {num_heads}.")
    depth = attention_states.shape[2].value
    if depth is None:
        raise ValueError(f"Shape[2] of attention_states must be known: {attention_states.shape}")
    with variable_scope(scope or "attention_decoder", dtype=dtype) as opened:
        rows = ops.shape(decoder_inputs[0])[0]
        steps = attention_states.shape[1].value or ops.shape(attention_states)[1]
        memory = ops.reshape(attention_states, [-1, steps, 1, depth])
        heads = []
        for head in range(num_heads):
            keys = ops.conv2d(
                memory, get_variable(f"AttnW_{head}", [1, 1, depth, depth]), [1, 1, 1, 1], "SAME"
            )
            heads.append((keys, get_variable(f"AttnV_{head}", [depth])))

        def answer(state: Any) -> list[Tensor]:
            query = ops.concat(nest.flatten(state), 1) if nest.is_nested(state) else state
            answers = []
            for head, (keys, vector) in enumerate(heads):
                with variable_scope(f"Attention_{head}"):
                    answers.append(attend(memory, keys, vector, project(query, depth), steps))
            return answers

        shape = ops.stack([rows, depth])
        answers = [ops.zeros(shape, opened.dtype) for _ in heads]
        for zeros in answers:
            zeros.set_shape([None, depth])
        if initial_state_attention:
            answers = answer(initial_state)
        outputs: list[Any] = []
        state = initial_state
        for inputs in _steps(decoder_inputs, outputs, loop_function):
            width = inputs.shape.with_rank(2)[1].value
            if width is None:
                raise ValueError(f"Could not infer input size from input: {inputs.name}")
            output, state = cell(project([inputs, *answers], width), state)
            if initial_state_attention and not outputs:
                with variable_scope(get_variable_scope(), reuse=True):
                    answers = answer(state)
            else:
                answers = answer(state)
            with variable_scope("AttnOutputProjection"):
                outputs.append(project([output, *answers], output_size or cell.output_size))
    return outputs, state


def embedding_attention_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Any,
    attention_states: Tensor,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: int | None = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """`attention_decoder` on embedded symbols. With `feed_previous` it decodes greedily from the first."""
    check_projection(output_projection, num_symbols, dtype)
    with variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        embedding = get_variable("embedding", [num_symbols, embedding_size])
        greedy = extract_argmax_and_embed(embedding, output_projection, update_embedding_for_previous)
        return attention_decoder(
            [ops.embedding_lookup(embedding, symbols) for symbols in decoder_inputs],
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            greedy if feed_previous else None,
            initial_state_attention=initial_state_attention,
        )
