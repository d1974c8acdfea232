"""LSTMs with layer normalization, coupled gates, grouped products or a time gate."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor
from evergraph.layers.recurrent.cell import LSTMStateTuple, RNNCell, input_depth
from evergraph.layers.recurrent.cells import clipped, lstm_state, lstm_state_parts, lstm_state_size
from evergraph.layers.recurrent.linear import project
from evergraph.variables import get_variable, get_variable_scope, variable_scope
from evergraph.variables.initializers import Constant, RandomUniform, Zeros


class NamedWeightsLSTM(RNNCell):
    """An LSTM that gets its variables by name at every step."""

    _num_units: int
    _num_proj: int | None = None
    _state_is_tuple = True

    @property
    def state_size(self) -> Any:
        return lstm_state_size(self._num_units, self.output_size, self._state_is_tuple)

    @property
    def output_size(self) -> Any:
        return self._num_proj or self._num_units


def sharded_matrix(name: str, rows: int, columns: int, dtype: Any, shards: int) -> Any:
    """A matrix whose rows are spread over the variables `name_0`, `name_1` and so on."""
    if shards > rows:
        raise ValueError(f"Too many shards: shape={[rows, columns]}, num_shards={shards}")
    parts = [
        get_variable(f"{name}_{i}", [len(range(i, rows, shards)), columns], dtype) for i in range(shards)
    ]
    return parts[0] if shards == 1 else ops.concat(parts, 0)


def _normalized(x: Tensor, scope: str, gain: float, shift: float) -> Tensor:
    with variable_scope(scope):
        gamma = get_variable("gamma", x.shape[-1:], x.dtype, Constant(gain))
        beta = get_variable("beta", x.shape[-1:], x.dtype, Constant(shift))
    with variable_scope(scope):
        mean, variance = ops.moments(x, [1], keep_dims=True)
        return ops.batch_normalization(x, mean, variance, beta, gamma, 1e-12)


class LayerNormBasicLSTMCell(NamedWeightsLSTM):
    """An LSTM that normalizes each gate and its memory, and can drop parts of the candidate."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: Any = None,
        activation: Any = ops.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    def _norm(self, x: Tensor, scope: str) -> Tensor:
        return _normalized(x, scope, self._norm_gain, self._norm_shift) if self._layer_norm else x

    def call(self, inputs: Any, state: Any) -> Any:
        memory, output = state
        joined, size = ops.concat([inputs, output], 1), 4 * self._num_units
        logits = ops.matmul(joined, get_variable("kernel", [input_depth(joined), size], joined.dtype))
        if not self._layer_norm:
            logits = ops.bias_add(logits, get_variable("bias", [size], joined.dtype))
        scopes = ("input", "transform", "forget", "output")
        write, candidate, forget, read = map(self._norm, ops.split(logits, 4, 1), scopes)
        candidate = self._activation(candidate)
        if not isinstance(self._keep_prob, float) or self._keep_prob < 1:
            candidate = ops.dropout(candidate, self._keep_prob, seed=self._seed)
        memory = memory * ops.sigmoid(forget + self._forget_bias) + ops.sigmoid(write) * candidate
        memory = self._norm(memory, "state")
        output = self._activation(memory) * ops.sigmoid(read)
        return output, LSTMStateTuple(memory, output)


class CoupledInputForgetGateLSTMCell(NamedWeightsLSTM):
    """An LSTM whose input gate is 1 minus its forget gate. As in 1.15, `initializer` has no effect."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = ops.tanh,
        reuse: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._use_peepholes = num_units, use_peepholes
        self._num_proj, self._proj_clip = num_proj, proj_clip
        self._num_unit_shards, self._num_proj_shards = num_unit_shards, num_proj_shards
        self._forget_bias, self._state_is_tuple, self._activation = forget_bias, state_is_tuple, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift

    def _norm(self, x: Tensor, scope: str) -> Tensor:
        return _normalized(x, scope, self._norm_gain, self._norm_shift) if self._layer_norm else x

    def call(self, inputs: Any, state: Any) -> Any:
        units, dtype = self._num_units, inputs.dtype
        memory, output = lstm_state_parts(state, units, self.output_size, self._state_is_tuple)
        kernel = sharded_matrix(
            "W", input_depth(inputs) + self.output_size, 3 * units, dtype, self._num_unit_shards
        )
        bias = get_variable("B", [3 * units], dtype, Zeros())
        logits = ops.matmul(ops.concat([inputs, output], 1), kernel)
        if not self._layer_norm:
            logits = ops.bias_add(logits, bias)
        candidate, forget, read = map(self._norm, ops.split(logits, 3, 1), ("transform", "forget", "output"))
        peepholes = [get_variable(f"W_{gate}_diag", [units], dtype) for gate in "FO" if self._use_peepholes]
        forget = forget + self._forget_bias
        keep = ops.sigmoid(forget + peepholes[0] * memory if peepholes else forget)
        memory = self._norm(keep * memory + (1 - keep) * self._activation(candidate), "state")
        output = ops.sigmoid(read + peepholes[1] * memory if peepholes else read) * self._activation(memory)
        if self._num_proj is not None:
            projection = sharded_matrix("W_P", units, self._num_proj, dtype, self._num_proj_shards)
            output = clipped(ops.matmul(output, projection), self._proj_clip)
        return output, lstm_state(memory, output, self._state_is_tuple)


class GLSTMCell(NamedWeightsLSTM):
    """An LSTM whose inputs and outputs are cut into groups, each with a kernel of its own."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        num_proj: int | None = None,
        number_of_groups: int = 1,
        forget_bias: float = 1.0,
        activation: Any = ops.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._initializer, self._num_proj = num_units, initializer, num_proj
        self._groups, self._forget_bias, self._activation = number_of_groups, forget_bias, activation
        self._group_size("num_units", num_units)
        self._group_size("num_proj", self.output_size)

    def _group_size(self, name: str, size: int) -> int:
        if size % self._groups:
            raise ValueError(f"{name} ({size}) must be divisible by number_of_groups ({self._groups})")
        return size // self._groups

    def call(self, inputs: Any, state: Any) -> Any:
        memory, output = state
        sources = [(inputs, self._group_size("input size", input_depth(inputs)))]
        sources.append((output, self.output_size // self._groups))
        with variable_scope(get_variable_scope(), initializer=self._initializer):
            groups = []
            for index in range(self._groups):
                with variable_scope(f"group{index}"):
                    parts = [ops.slice(source, [0, index * size], [-1, size]) for source, size in sources]
                    logits = project(ops.concat(parts, 1), 4 * self._num_units // self._groups, bias=False)
                    groups.append(ops.split(logits, 4, 1))
            biases = [
                get_variable(f"bias_{gate}", [self._num_units], inputs.dtype, Constant(0.0))
                for gate in "ijfo"
            ]
            write, candidate, forget, read = (
                ops.bias_add(ops.concat(parts, 1), bias) for parts, bias in zip(zip(*groups), biases)
            )
        memory = ops.sigmoid(forget + self._forget_bias) * memory + ops.sigmoid(write) * ops.tanh(candidate)
        output = ops.sigmoid(read) * self._activation(memory)
        if self._num_proj is not None:
            with variable_scope("projection"):
                output = project(output, self._num_proj, bias=False)
        return output, LSTMStateTuple(memory, output)


class PhasedLSTMCell(NamedWeightsLSTM):
    """An LSTM on `(time, features)` whose units change only during part of a learned period."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        leak: float = 0.001,
        ratio_on: float = 0.1,
        trainable_ratio_on: bool = True,
        period_init_min: float = 1.0,
        period_init_max: float = 1000.0,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse, dtype="float32")
        self._num_units, self._use_peepholes, self._leak = num_units, use_peepholes, leak
        self._ratio_on, self._trainable_ratio_on = ratio_on, trainable_ratio_on
        self._period_range = (period_init_min, period_init_max)

    def _openness(self, time: Tensor) -> Tensor:
        """Each unit's time gate: a triangle while it is on, and a leak for the rest of the period."""

        def log_uniform(shape: Any, dtype: Any, partition_info: Any = None) -> Tensor:
            low, high = map(ops.log, self._period_range)
            return ops.exp(ops.random_uniform(shape, low, high, dtype))

        shape = [self._num_units]
        period = get_variable("period", shape, initializer=log_uniform)
        phase = get_variable("phase", shape, initializer=RandomUniform(0.0, period.initial_value))
        on = get_variable(
            "ratio_on", shape, initializer=Constant(self._ratio_on), trainable=self._trainable_ratio_on
        )
        # The times may be float64, for their precision. The remainder passes gradients as the identity does.
        shifted, length = time - ops.cast(phase, time.dtype), ops.cast(period, time.dtype)
        cycle = (ops.stop_gradient(shifted % length - shifted) + shifted) / length
        cycle = ops.cast(cycle, on.dtype.base_dtype)
        rising = 2 * cycle / on
        return ops.where(cycle < 0.5 * on, rising, ops.where(cycle < on, 2 - rising, self._leak * cycle))

    def call(self, inputs: Any, state: Any) -> Any:
        (time, features), units = inputs, self._num_units

        def layer(scope: str, size: int, seen: Any = None) -> Tensor:
            with variable_scope(scope):
                return project(
                    [features, state[1]] + [seen] * (self._use_peepholes and seen is not None), size
                )

        write, keep = ops.split(ops.sigmoid(layer("mask_gates", 2 * units, state[0])), 2, 1)
        candidate = ops.tanh(layer("new_input", units))
        memory = state[0] * keep + write * candidate
        read = ops.sigmoid(layer("output_gate", units, memory))
        output = ops.tanh(memory) * read
        gate = self._openness(time)
        state = LSTMStateTuple(*(gate * new + (1 - gate) * old for new, old in zip((memory, output), state)))
        return state.h, state
