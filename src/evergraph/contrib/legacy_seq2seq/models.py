"""Whole encoder-decoder models. `feed_previous` may be a bool or a boolean tensor."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.legacy_seq2seq.decoders import (
    LoopFunction,
    check_projection,
    embedding_attention_decoder,
    embedding_rnn_decoder,
    extract_argmax_and_embed,
    rnn_decoder,
)
from evergraph.contrib.rnn.projections import EmbeddingWrapper, OutputProjectionWrapper
from evergraph.graph import dtypes, nest
from evergraph.layers.recurrent.static_rnn import static_rnn
from evergraph.variables import get_variable, get_variable_scope, variable_scope

Steps = Sequence[Any]
Decoded = tuple[list[Any], Any]


def _encoder_copy(cell: Any) -> Any:
    """A copy of `cell` as it was at first. By the second bucket, the decoder has built `cell` itself."""
    if "_unused_copy" not in vars(cell):
        vars(cell)["_unused_copy"] = copy.deepcopy(cell)
    return copy.deepcopy(cell._unused_copy)


def _either_way(feed_previous: Any, decode: Callable[..., Decoded]) -> Decoded:
    """Call `decode`; or, for a tensor, build it both ways on the same variables, and choose at run time."""
    if isinstance(feed_previous, bool):
        return decode(feed_previous=feed_previous, update_embedding_for_previous=True)
    built: list[Decoded] = []

    def branch(greedy: bool) -> list[Any]:
        with variable_scope(get_variable_scope(), reuse=None if greedy else True):
            built.append(decode(feed_previous=greedy, update_embedding_for_previous=False))
        return nest.flatten(built[-1])

    chosen = ops.cond(feed_previous, lambda: branch(True), lambda: branch(False))
    return nest.pack_sequence_as(built[0], chosen)


def basic_rnn_seq2seq(
    encoder_inputs: Steps, decoder_inputs: Steps, cell: Any, dtype: Any = dtypes.float32, scope: Any = None
) -> Decoded:
    """Encode with a copy of `cell`, then decode from its last state."""
    with variable_scope(scope or "basic_rnn_seq2seq"):
        _, state = static_rnn(_encoder_copy(cell), encoder_inputs, dtype=dtype)
        return rnn_decoder(decoder_inputs, state, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Steps,
    decoder_inputs: Steps,
    cell: Any,
    loop_function: LoopFunction | None = None,
    dtype: Any = dtypes.float32,
    scope: Any = None,
) -> Decoded:
    """Encode and decode with the same weights."""
    with variable_scope("combined_tied_rnn_seq2seq") as outer:
        scope = scope or "tied_rnn_seq2seq"
        _, state = static_rnn(cell, encoder_inputs, dtype=dtype, scope=scope)
        outer.reuse_variables()
        return rnn_decoder(decoder_inputs, state, cell, loop_function, scope)


def _encode(cell: Any, inputs: Steps, num_symbols: int, embedding_size: int) -> Decoded:
    return static_rnn(
        EmbeddingWrapper(cell, num_symbols, embedding_size), inputs, dtype=get_variable_scope().dtype
    )


def _with_logits(cell: Any, num_symbols: int, output_projection: Any) -> Any:
    """The cell, projected onto the symbols unless the caller does that with `output_projection`."""
    return OutputProjectionWrapper(cell, num_symbols) if output_projection is None else cell


def embedding_rnn_seq2seq(
    encoder_inputs: Steps,
    decoder_inputs: Steps,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    """`basic_rnn_seq2seq` on symbols, with an embedding for each side."""
    with variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, state = _encode(_encoder_copy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        cell = _with_logits(cell, num_decoder_symbols, output_projection)
        arguments = (decoder_inputs, state, cell, num_decoder_symbols, embedding_size, output_projection)
        return _either_way(feed_previous, functools.partial(embedding_rnn_decoder, *arguments))


def embedding_tied_rnn_seq2seq(
    encoder_inputs: Steps,
    decoder_inputs: Steps,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: int | None = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    """`tied_rnn_seq2seq` on symbols, with one embedding for both sides."""
    with variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as opened:
        check_projection(output_projection, num_symbols, opened.dtype)
        embedding = get_variable("embedding", [num_symbols, embedding_size])
        source = [ops.embedding_lookup(embedding, symbols) for symbols in encoder_inputs]
        target = [ops.embedding_lookup(embedding, symbols) for symbols in decoder_inputs]
        cell = _with_logits(cell, num_decoder_symbols or num_symbols, output_projection)

        def decode(feed_previous: bool, update_embedding_for_previous: bool) -> Decoded:
            greedy = extract_argmax_and_embed(embedding, output_projection, update_embedding_for_previous)
            return tied_rnn_seq2seq(source, target, cell, greedy if feed_previous else None, opened.dtype)

        return _either_way(feed_previous, decode)


def embedding_attention_seq2seq(
    encoder_inputs: Steps,
    decoder_inputs: Steps,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """`embedding_rnn_seq2seq` whose decoder attends to the encoder's outputs."""
    with variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        encoded, state = _encode(_encoder_copy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        memory = ops.concat([ops.reshape(step, [-1, 1, cell.output_size]) for step in encoded], 1)
        decode = functools.partial(
            embedding_attention_decoder,
            decoder_inputs,
            state,
            memory,
            _with_logits(cell, num_decoder_symbols, output_projection),
            num_decoder_symbols,
            embedding_size,
            num_heads,
            output_projection=output_projection,
            initial_state_attention=initial_state_attention,
        )
        return _either_way(feed_previous, decode)


def one2many_rnn_seq2seq(
    encoder_inputs: Steps,
    decoder_inputs_dict: Mapping[Any, Steps],
    enc_cell: Any,
    dec_cells_dict: Mapping[Any, Any],
    num_encoder_symbols: int,
    num_decoder_symbols_dict: Mapping[Any, int],
    embedding_size: int,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """One encoder and a decoder for each key: the outputs and the states, by key."""
    if set(dec_cells_dict) != set(decoder_inputs_dict):
        raise ValueError(
            f"keys of dec_cells_dict, {list(dec_cells_dict)}, differ from those of decoder_inputs_dict, "
            f"{list(decoder_inputs_dict)}"
        )
    outputs, states = {}, {}
    with variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, state = _encode(enc_cell, encoder_inputs, num_encoder_symbols, embedding_size)
        for key, inputs in decoder_inputs_dict.items():
            count = num_decoder_symbols_dict[key]
            with variable_scope(f"one2many_decoder_{key}"):
                cell = OutputProjectionWrapper(dec_cells_dict[key], count)
                decode = functools.partial(embedding_rnn_decoder, inputs, state, cell, count, embedding_size)
                outputs[key], states[key] = _either_way(feed_previous, decode)
    return outputs, states
