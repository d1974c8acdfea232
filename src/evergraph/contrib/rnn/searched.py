"""Cells that came from searches over architectures: NAS, and the UGRNN and intersection RNN."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor
from evergraph.layers.recurrent.cell import LayerRNNCell, LSTMStateTuple, RNNCell, input_depth
from evergraph.layers.recurrent.linear import project
from evergraph.variables import get_variable_scope, variable_scope
from evergraph.variables.initializers import Zeros

# The first level of Zoph and Le's tree: each leaf joins an eighth of the input's product and the state's.
_NAS_LEAVES = (ops.sigmoid, ops.relu, ops.sigmoid, ops.relu, ops.tanh, ops.sigmoid, ops.tanh, ops.sigmoid)
_NAS_PRODUCT_LEAF = 3


class NASCell(LayerRNNCell):
    """The cell of Zoph and Le (2017), with an optional projection of its output."""

    def __init__(
        self,
        num_units: int,
        num_proj: int | None = None,
        use_bias: bool = False,
        reuse: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    state_size = property(lambda self: LSTMStateTuple(self._num_units, self.output_size))
    output_size = property(lambda self: self._num_proj or self._num_units)

    def build(self, inputs_shape: Any) -> None:
        size = len(_NAS_LEAVES) * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, size])
        self.kernel = self.add_weight("kernel", [input_depth(inputs_shape), size])
        if self._use_bias:
            self.bias = self.add_weight("bias", [size], initializer=Zeros())
        if self._num_proj is not None:
            self.projection_weights = self.add_weight("projection_weights", [self._num_units, self._num_proj])
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        memory, output = state
        products = [ops.matmul(output, self.recurrent_kernel), ops.matmul(inputs, self.kernel)]
        if self._use_bias:
            products[0] = ops.bias_add(products[0], self.bias)
        parts = zip(_NAS_LEAVES, *(ops.split(product, len(_NAS_LEAVES), 1) for product in products))
        leaf = [
            function(new * old if index == _NAS_PRODUCT_LEAF else new + old)
            for index, (function, old, new) in enumerate(parts)
        ]
        update, gate = ops.tanh(leaf[0] * leaf[1]), ops.tanh(leaf[2] + leaf[3])
        left, right = ops.tanh(leaf[4] * leaf[5]), ops.sigmoid(leaf[6] + leaf[7])
        memory = ops.tanh(update + memory) * gate
        output = ops.tanh(memory * ops.tanh(left + right))
        if self._num_proj is not None:
            output = ops.matmul(output, self.projection_weights)
        return output, LSTMStateTuple(memory, output)


def _blend(gate: Tensor, old: Tensor, new: Tensor) -> Tensor:
    return gate * old + (1.0 - gate) * new


class UGRNNCell(RNNCell):
    """A plain recurrence with one gate, which keeps the state or replaces it."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: Any = ops.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._initializer = num_units, initializer
        self._forget_bias, self._activation = forget_bias, activation

    state_size = output_size = property(lambda self: self._num_units)

    def call(self, inputs: Any, state: Any) -> Any:
        with variable_scope(get_variable_scope(), initializer=self._initializer):
            gate, candidate = ops.split(project(ops.concat([inputs, state], 1), 2 * self._num_units), 2, 1)
            candidate = self._activation(candidate)
            state = _blend(ops.sigmoid(gate + self._forget_bias), state, candidate)
        return state, state


class IntersectionRNNCell(RNNCell):
    """A cell gated both through time and through depth. Inputs of another width need `num_in_proj`."""

    def __init__(
        self,
        num_units: int,
        num_in_proj: int | None = None,
        initializer: Any = None,
        forget_bias: float = 1.0,
        y_activation: Any = ops.relu,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_input_proj, self._initializer = num_units, num_in_proj, initializer
        self._forget_bias, self._y_activation = forget_bias, y_activation

    state_size = output_size = property(lambda self: self._num_units)

    def call(self, inputs: Any, state: Any) -> Any:
        units = self._num_units
        with variable_scope(get_variable_scope(), initializer=self._initializer):
            if input_depth(inputs) != units:
                if not self._num_input_proj:
                    raise ValueError(
                        f"Must have input size == output size for Intersection RNN: {inputs.shape[1]} is not "
                        f"{units}. To project the inputs, set num_in_proj to num_units."
                    )
                with variable_scope("in_projection"):
                    inputs = project(inputs, units)
            logits = project(ops.concat([inputs, state], 1), 4 * units)
            state_gate, new_state, output_gate, output = (
                logits[:, i * units : (i + 1) * units] for i in range(4)
            )
            new_state, output = ops.tanh(new_state), self._y_activation(output)
            state_gate, output_gate = (
                ops.sigmoid(gate + self._forget_bias) for gate in (state_gate, output_gate)
            )
            state = _blend(state_gate, state, new_state)
            return _blend(output_gate, inputs, output), state
