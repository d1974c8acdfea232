"""Additive attention as the models from before `tf.contrib.seq2seq` do it."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, nest
from evergraph.layers.recurrent.cell import RNNCell, assert_like_rnncell
from evergraph.layers.recurrent.linear import project
from evergraph.variables import get_variable, variable_scope


def attend(memory: Tensor, keys: Tensor, vector: Any, query: Tensor, steps: Any) -> Tensor:
    """The mean of a `[batch, steps, 1, depth]` memory, weighted by `vector . tanh(key + query)`."""
    query = ops.reshape(query, [-1, 1, 1, vector.shape[0].value])
    weights = ops.softmax(ops.reduce_sum(vector * ops.tanh(keys + query), [2, 3]))
    context = ops.reduce_sum(ops.reshape(weights, [-1, steps, 1, 1]) * memory, [1, 2])
    return ops.reshape(context, [-1, memory.shape[3].value])


class AttentionCellWrapper(RNNCell):
    """Let a cell attend to its own last `attn_length` outputs, which are part of the state."""

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: int | None = None,
        attn_vec_size: int | None = None,
        input_size: int | None = None,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        if nest.is_nested(cell.state_size) and not state_is_tuple:
            raise ValueError(
                f"Cell returns tuple of states, but state_is_tuple is not set: {cell.state_size}"
            )
        if attn_length <= 0:
            raise ValueError(f"attn_length should be greater than zero, got {attn_length}")
        self._cell, self._attn_length, self._input_size = cell, attn_length, input_size
        self._attn_size = attn_size or cell.output_size
        self._attn_vec_size = attn_vec_size or self._attn_size
        self._state_is_tuple = state_is_tuple

    def _part_sizes(self) -> tuple[Any, int, int]:
        return self._cell.state_size, self._attn_size, self._attn_size * self._attn_length

    @property
    def state_size(self) -> Any:
        return self._part_sizes() if self._state_is_tuple else sum(self._part_sizes())

    @property
    def output_size(self) -> Any:
        return self._attn_size

    def call(self, inputs: Any, state: Any) -> Any:
        length, size = self._attn_length, self._attn_size
        state, context, window = (
            state if self._state_is_tuple else ops.split(state, list(self._part_sizes()), 1)
        )
        window = ops.reshape(window, [-1, length, size])
        output, state = self._cell(
            project([inputs, context], self._input_size or inputs.shape[1].value), state
        )
        query = ops.concat(nest.flatten(state), 1) if self._state_is_tuple else state
        with variable_scope("attention"):
            kernel = get_variable("attn_w", [1, 1, size, self._attn_vec_size])
            vector = get_variable("attn_v", [self._attn_vec_size])
            memory = ops.reshape(window, [-1, length, 1, size])
            keys = ops.conv2d(memory, kernel, [1, 1, 1, 1], "SAME")
            context = attend(memory, keys, vector, project(query, self._attn_vec_size), length)
            window = ops.slice(window, [0, 1, 0], [-1, -1, -1])
        with variable_scope("attn_output_projection"):
            output = project([output, context], size)
        window = ops.reshape(ops.concat([window, ops.expand_dims(output, 1)], 1), [-1, length * size])
        parts = (state, context, window)
        return output, parts if self._state_is_tuple else ops.concat(parts, 1)
