"""Cells in which each unit sees only its own past: SRU, IndRNN, IndyGRU and IndyLSTM."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, constant, dtypes
from evergraph.layers.recurrent.cell import LSTMStateTuple, input_depth
from evergraph.layers.recurrent.cells import UnitsCell, basic_lstm_step
from evergraph.variables.initializers import Constant, RandomUniform, Zeros


class SRUCell(UnitsCell):
    """A simple recurrent unit, whose gates depend on the inputs alone."""

    def __init__(
        self, num_units: int, activation: Any = None, reuse: Any = None, name: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(num_units, activation, reuse, name, **kwargs)

    def build(self, inputs_shape: Any) -> None:
        self._kernel = self.add_weight("kernel", [input_depth(inputs_shape), 4 * self._num_units])
        self._bias = self.add_weight("bias", [2 * self._num_units], initializer=Zeros())
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        candidate, *gates, bypass = ops.split(ops.matmul(inputs, self._kernel), 4, 1)
        keep, read = ops.split(ops.sigmoid(ops.bias_add(ops.concat(gates, 1), self._bias)), 2, 1)
        state = keep * state + (1.0 - keep) * candidate
        return read * self._activation(state) + (1.0 - read) * bypass, state


class _IndependentCell(UnitsCell):
    """A cell whose recurrent kernel is one factor for each unit and gate."""

    _kernel_initializer: Any = None
    _bias_initializer: Any = None

    def _gate_weights(
        self, prefix: str, depth: int, gates: int, bias: Any, kernel_name: str = "kernel_w"
    ) -> list[Any]:
        size = gates * self._num_units
        return [
            self.add_weight(prefix + kernel_name, [depth, size], initializer=self._kernel_initializer),
            self.add_weight(f"{prefix}kernel_u", [1, size], initializer=RandomUniform(-1, 1)),
            self.add_weight(f"{prefix}bias", [size], initializer=self._bias_initializer or bias),
        ]

    def _logits(self, inputs: Tensor, state: Tensor, weights: list[Any]) -> Tensor:
        kernel, factors, bias = weights
        product, gates = ops.matmul(inputs, kernel), bias.shape[0].value // self._num_units
        return ops.bias_add(product + (state if gates == 1 else ops.tile(state, [1, gates])) * factors, bias)


class IndRNNCell(_IndependentCell):
    """`activation(inputs @ w + state * u + bias)`."""

    def __init__(
        self, num_units: int, activation: Any = None, reuse: Any = None, name: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)

    def build(self, inputs_shape: Any) -> None:
        self._unit = self._gate_weights("", input_depth(inputs_shape), 1, Zeros())
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        output = self._activation(self._logits(inputs, state, self._unit))
        return output, output


class IndyGRUCell(_IndependentCell):
    """`GRUCell` with a factor for each unit in place of the recurrent kernels."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    def build(self, inputs_shape: Any) -> None:
        depth = input_depth(inputs_shape)
        self._gates = self._gate_weights("gates/", depth, 2, Constant(1.0))
        self._candidate = self._gate_weights("candidate/", depth, 1, Zeros(), "kernel")
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        reset, keep = ops.split(ops.sigmoid(self._logits(inputs, state, self._gates)), 2, 1)
        candidate = self._activation(self._logits(inputs, reset * state, self._candidate))
        output = keep * state + (1 - keep) * candidate
        return output, output


class IndyLSTMCell(_IndependentCell):
    """`BasicLSTMCell` with a factor for each unit in place of the recurrent kernel."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)
        self._forget_bias = forget_bias
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self._num_units)

    def build(self, inputs_shape: Any) -> None:
        self._gates = self._gate_weights("", input_depth(inputs_shape), 4, Zeros())
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        columns, (memory, output) = constant(1, dtypes.int32), state
        gates = ops.split(self._logits(inputs, output, self._gates), 4, columns)
        state = basic_lstm_step(gates, memory, self._forget_bias, self._activation)
        return state.h, state
