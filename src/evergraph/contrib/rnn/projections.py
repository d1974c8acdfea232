"""Wrappers that put learned maps before, after or around a cell."""

from __future__ import annotations

import math
from typing import Any

from evergraph import graph, ops
from evergraph.graph import Tensor, nest
from evergraph.layers.recurrent.linear import project
from evergraph.layers.recurrent.wrappers import CellWrapper, assert_same_shapes
from evergraph.variables import get_variable, get_variable_scope
from evergraph.variables.initializers import Constant, RandomUniform


class EmbeddingWrapper(CellWrapper):
    """Embed a cell's inputs, which are ids."""

    def __init__(
        self,
        cell: Any,
        embedding_classes: int,
        embedding_size: int,
        initializer: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(cell, _reuse=reuse)
        if embedding_classes <= 0 or embedding_size <= 0:
            raise ValueError(
                f"embedding_classes and embedding_size must be > 0: {embedding_classes}, {embedding_size}."
            )
        self._embedding_shape, self._initializer = (embedding_classes, embedding_size), initializer

    def call(self, inputs: Any, state: Any) -> Any:
        unit_variance = RandomUniform(-math.sqrt(3), math.sqrt(3))
        initializer = self._initializer or get_variable_scope().initializer or unit_variance
        with graph.device("/cpu:0"):
            table = get_variable(
                "embedding", self._embedding_shape, nest.flatten(state)[0].dtype, initializer
            )
            embedded = ops.embedding_lookup(table, ops.reshape(inputs, [-1]))
        return self._cell(embedded, state)


class InputProjectionWrapper(CellWrapper):
    """Put a dense layer of `num_proj` units before a cell. `input_size` is not needed."""

    def __init__(
        self, cell: Any, num_proj: int, activation: Any = None, input_size: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, _reuse=reuse)
        self._num_proj, self._activation = num_proj, activation

    def call(self, inputs: Any, state: Any) -> Any:
        inputs = project(inputs, self._num_proj)
        return self._cell(self._activation(inputs) if self._activation else inputs, state)


class OutputProjectionWrapper(CellWrapper):
    """Put a dense layer of `output_size` units after a cell."""

    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(cell, _reuse=reuse)
        if output_size < 1:
            raise ValueError(f"Parameter output_size must be > 0: {output_size}.")
        self._output_size, self._activation = output_size, activation

    @property
    def output_size(self) -> Any:
        return self._output_size

    def call(self, inputs: Any, state: Any) -> Any:
        output, state = self._cell(inputs, state)
        output = project(output, self._output_size)
        return self._activation(output) if self._activation else output, state


class HighwayWrapper(CellWrapper):
    """Mix a cell's inputs and outputs by gates on the inputs. Coupled gates add up to 1."""

    def __init__(
        self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0
    ) -> None:
        super().__init__(cell)
        self._coupled, self._carry_bias_init = couple_carry_transform_gates, carry_bias_init

    def _mix(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        size = inputs.shape.with_rank(2)[1].value

        def gate(name: str, start: float) -> Tensor:
            kernel = get_variable(f"{name}_w", [size, size])
            bias = get_variable(f"{name}_b", [size], initializer=Constant(start))
            return ops.sigmoid(ops.xw_plus_b(inputs, kernel, bias))

        carry = gate("carry", self._carry_bias_init)
        transform = 1 - carry if self._coupled else gate("transform", -self._carry_bias_init)
        return inputs * carry + outputs * transform

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        outputs, state = self._cell(inputs, state, scope=scope)
        assert_same_shapes(inputs, outputs)
        return nest.map_structure(self._mix, inputs, outputs), state


class CompiledWrapper(CellWrapper):
    """The cell as it is. In 1.15 this asks XLA to compile it, which changes no result."""

    def __init__(self, cell: Any, compile_stateful: bool = False) -> None:
        super().__init__(cell)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        return self._cell(inputs, state, scope=scope)
