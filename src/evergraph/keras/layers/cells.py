"""Keras's recurrent cells: one step of a simple RNN, a GRU or an LSTM.

Each adds 1.15's ops in 1.15's order, since graph-level seeds count them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, executing_eagerly, nest
from evergraph.keras.backend import random
from evergraph.keras.backend.arrays import concatenate
from evergraph.keras.backend.control_flow import in_train_phase
from evergraph.keras.backend.convolution import bias_add
from evergraph.keras.backend.math import dot
from evergraph.keras.backend.rnn import Nest
from evergraph.keras.backend.tensors import TypeName
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.calls import call_parameters
from evergraph.keras.engine.configuration import deserialize_layer, register
from evergraph.keras.engine.node import dims_of
from evergraph.keras.utils.catalog import serialize
from evergraph.keras.utils.tf_utils import convert_shapes
from evergraph.variables import Variable, initializers

Cell = Any  # whatever has `call` and `state_size`: a Keras cell, one of `tf.nn`, or a program's own
Step = tuple[Tensor, list[Tensor]]


def check_cell(cell: Cell) -> None:
    for needed in ("call", "state_size"):
        if not hasattr(cell, needed):
            raise ValueError(
                f"An RNN cell should have a `call` method and a `state_size`, but {cell!r} has no `{needed}`."
            )


def zero_state(cell: Cell, inputs: TensorLike, batch_size: TensorLike, dtype: TypeName) -> Nest:
    """Zeros of the cell's `state_size`, for the batch of `inputs` or else for `batch_size`."""
    if inputs is not None:
        batch_size, dtype = ops.shape(inputs)[0], inputs.dtype
    if batch_size is None or dtype is None:
        raise ValueError(f"batch_size and dtype cannot be None without inputs: got {batch_size} and {dtype}")
    return nest.map_structure(lambda size: ops.zeros([batch_size, *dims_of(size)], dtype), cell.state_size)


def initial_state_of(cell: Cell, inputs: TensorLike, batch_size: TensorLike, dtype: TypeName) -> Nest:
    if hasattr(cell, "get_initial_state"):
        return cell.get_initial_state(inputs=inputs, batch_size=batch_size, dtype=dtype)
    return zero_state(cell, inputs, batch_size, dtype)


def output_size_of(cell: Cell) -> Any:
    size = getattr(cell, "output_size", None)
    return nest.flatten(cell.state_size)[0] if size is None else size


def _needs_its_scope(cell: Cell) -> bool:
    """Whether a cell of `tf.nn` may get variables by name as it steps. 1.15 would bypass its `__call__`."""
    is_ours = type(cell).__module__.startswith("evergraph.")
    return getattr(cell, "_is_tf_rnn_cell", False) and not (is_ours and cell._steps_without_scope)


def step_cell(cell: Cell, inputs: Nest, states: Sequence[Nest], **offered: object) -> tuple[Nest, Nest]:
    """One step of a cell, which gets those of the `offered` keywords that it takes."""
    names, takes_any = call_parameters(cell)
    taken = {
        key: value for key, value in offered.items() if key in names or (takes_any and value is not None)
    }
    if getattr(cell, "_is_tf_rnn_cell", False):
        states = nest.pack_sequence_as(cell.state_size, nest.flatten(states))
    if _needs_its_scope(cell):
        return cell(inputs, states)
    return cell.call(inputs, states, **taken)


def build_cell(cell: Cell, input_shape: Any) -> None:
    """Make a cell's weights in the current name scope."""
    if isinstance(cell, Layer) and not cell.built and not _needs_its_scope(cell):
        cell.build(input_shape)
        cell.built = cell.built or not getattr(cell, "_is_tf_rnn_cell", False)


def with_unit_forget_bias(
    initializer: Callable[..., Tensor], units: int, gates_before: int = 1
) -> Callable[..., Tensor]:
    """An initializer for an LSTM's bias that gives ones to the forget gate, which two more gates follow."""

    def remembering(_: object, *args: Any, **kwargs: Any) -> Tensor:
        parts = (initializer, gates_before), (initializers.Ones(), 1), (initializer, 2)
        return concatenate([make((units * gates,), *args, **kwargs) for make, gates in parts])

    return remembering


def block(x: TensorLike, units: int, gate: int, count: int = 1) -> Tensor:
    """The columns of `count` gates, from the one numbered `gate`."""
    return x[(*[slice(None)] * (len(x.shape) - 1), slice(gate * units, (gate + count) * units))]


class AbstractRNNCell(Layer):
    """The base of cells. A subclass has `state_size`, `output_size` and `call(inputs, states)`."""

    def call(self, inputs: Nest, states: Nest) -> tuple[Nest, Nest]:
        raise NotImplementedError(f"Abstract method: {type(self).__name__} must define call.")

    def get_initial_state(
        self, inputs: TensorLike = None, batch_size: TensorLike = None, dtype: TypeName = None
    ) -> Nest:
        return zero_state(self, inputs, batch_size, dtype)


class DropoutRNNCellMixin:
    """Masks for a cell with the rates `dropout` and `recurrent_dropout`. Steps share them until a reset."""

    dropout: float
    recurrent_dropout: float

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # By the rate's name and the mode, since a mask of the side graph is of no use to an eager call.
        self._self_masks: dict[tuple[str, bool], Any] = {}
        super().__init__(*args, **kwargs)

    def _forget_masks(self, rate: str) -> None:
        self._self_masks = {key: masks for key, masks in self._self_masks.items() if key[0] != rate}

    def _masks(self, rate: str, like: TensorLike, training: TensorLike, count: int) -> Any:
        key, level = (rate, executing_eagerly()), getattr(self, rate)
        if level and key not in self._self_masks:
            ones = ops.ones_like(like)
            masks = [
                in_train_phase(lambda: random.dropout(ones, level), ones, training) for _ in range(count)
            ]
            self._self_masks[key] = masks if count > 1 else masks[0]
        return self._self_masks[key] if level else None

    def reset_dropout_mask(self) -> None:
        self._forget_masks("dropout")

    def reset_recurrent_dropout_mask(self) -> None:
        self._forget_masks("recurrent_dropout")

    def get_dropout_mask_for_cell(self, inputs: TensorLike, training: TensorLike, count: int = 1) -> Any:
        """A mask like `inputs`, a list of them if `count` is more than one, or None for a rate of zero."""
        return self._masks("dropout", inputs, training, count)

    def get_recurrent_dropout_mask_for_cell(
        self, inputs: TensorLike, training: TensorLike, count: int = 1
    ) -> Any:
        """The same for a state."""
        return self._masks("recurrent_dropout", inputs, training, count)


class GatedCell(DropoutRNNCellMixin, AbstractRNNCell):
    """A cell whose kernels hold the columns of `_gates` gates side by side."""

    _gates = 1

    def _set_up(self, arguments: Mapping[str, Any], size: int) -> None:
        self._keep(arguments)
        self.dropout, self.recurrent_dropout = (
            min(1.0, max(0.0, rate)) for rate in (self.dropout, self.recurrent_dropout)
        )
        self.state_size: Any = size
        self.output_size = size

    def build(self, input_shape: Any) -> None:
        self._add_weights((), dims_of(input_shape)[-1], self.units)

    def _add_weights(self, window: tuple[int, ...], depth: int, units: int) -> None:
        width = units * self._gates
        self.kernel = self._add_named_weight("kernel", (*window, depth, width))
        self.recurrent_kernel = self._add_named_weight(
            "recurrent_kernel", (*window, units, width), "recurrent"
        )
        self.bias = self._add_bias(units) if self.use_bias else None
        self.built = True

    def _add_bias(self, units: int) -> Variable:
        remembers = getattr(self, "unit_forget_bias", False)
        initializer = (
            with_unit_forget_bias(self.bias_initializer, units) if remembers else self.bias_initializer
        )
        rows = [2] if getattr(self, "reset_after", False) else []
        return self._add_named_weight("bias", (*rows, units * self._gates), initializer=initializer)

    def _draw_masks(
        self, inputs: TensorLike, state: TensorLike, training: TensorLike
    ) -> list[list[Tensor | None]]:
        """For the inputs and for the state, a mask or None for each gate."""
        drawn = (
            self.get_dropout_mask_for_cell(inputs, training, self._gates),
            self.get_recurrent_dropout_mask_for_cell(state, training, self._gates),
        )
        rates = self.dropout, self.recurrent_dropout
        return [
            nest.flatten(masks) if 0 < rate < 1 else [None] * self._gates for masks, rate in zip(drawn, rates)
        ]

    def _block(self, x: TensorLike, gate: int, count: int = 1) -> Tensor:
        return block(x, self.units, gate, count)


def masked(x: TensorLike, mask: Tensor | None) -> TensorLike:
    return x if mask is None else x * mask


def biased(x: Tensor, bias: TensorLike, data_format: str = "channels_last") -> Tensor:
    return x if bias is None else bias_add(x, bias, data_format)


def lstm_step(cell: GatedCell, total: Callable[[int, TensorLike], Tensor], memory: TensorLike) -> Step:
    """`total(gate, memory)` is what goes into the activation of a gate, which may look at that memory."""
    admit, keep = (cell.recurrent_activation(total(gate, memory)) for gate in (0, 1))
    memory = keep * memory + admit * cell.activation(total(2, None))
    output = cell.recurrent_activation(total(3, memory)) * cell.activation(memory)
    return output, [output, memory]


@register
class SimpleRNNCell(GatedCell):
    """`activation(inputs @ kernel + bias + state @ recurrent_kernel)`."""

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals(), units)

    def call(self, inputs: TensorLike, states: Nest, training: TensorLike = None) -> Step:
        state = nest.flatten(states)[0]
        (input_mask,), (state_mask,) = self._draw_masks(inputs, state, training)
        fed = biased(dot(masked(inputs, input_mask), self.kernel), self.bias)
        output = self.activation(fed + dot(masked(state, state_mask), self.recurrent_kernel))
        return output, [output]


@register
class GRUCell(GatedCell):
    """Gates in the order update, reset, candidate. With `reset_after`, cuDNN's variant, with two biases.

    `implementation=1` has a product and a dropout mask for each gate, and 2 one for all.
    """

    _gates = 3

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        reset_after: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals(), units)

    def call(self, inputs: TensorLike, states: Nest, training: TensorLike = None) -> Step:
        state = nest.flatten(states)[0]
        input_masks, state_masks = self._draw_masks(inputs, state, training)
        bias, late_bias = ops.unstack(self.bias) if self.use_bias and self.reset_after else (self.bias, None)
        if self.implementation == 1:
            views = [masked(inputs, mask) for mask in input_masks]
            fed = self._products(views, self.kernel, bias, range(3))
            views = [masked(state, mask) for mask in state_masks]
            recurred = self._products(views, self.recurrent_kernel, late_bias, range(2))
        else:
            joined = biased(dot(masked(inputs, input_masks[0]), self.kernel), bias)
            fed = [self._block(joined, gate) for gate in range(3)]
            state = masked(state, state_masks[0])  # As in 1.15, this is also what the update gate keeps.
            kernel = self.recurrent_kernel if self.reset_after else self._block(self.recurrent_kernel, 0, 2)
            joined, views = biased(dot(state, kernel), late_bias), [state] * 3
            recurred = [self._block(joined, gate) for gate in range(2)]
        update, reset = (self.recurrent_activation(x + h) for x, h in zip(fed, recurred))
        if not self.reset_after:
            recalled = dot(reset * views[2], self._block(self.recurrent_kernel, 2))
        elif self.implementation == 1:
            recalled = reset * self._products(views, self.recurrent_kernel, late_bias, [2])[0]
        else:
            recalled = reset * self._block(joined, 2)
        candidate = self.activation(fed[2] + recalled)
        output = update * state + (1 - update) * candidate
        return output, [output]

    def _products(
        self, views: Sequence[TensorLike], kernel: Variable, bias: TensorLike, gates: Sequence[int]
    ) -> list[Tensor]:
        products = [dot(views[gate], self._block(kernel, gate)) for gate in gates]
        return (
            products
            if bias is None
            else [biased(x, self._block(bias, gate)) for x, gate in zip(products, gates)]
        )


@register
class LSTMCell(GatedCell):
    """Gates in the order input, forget, candidate, output. The states are the output and the memory.

    `implementation=1` has a product and a dropout mask for each gate, and 2 one for all.
    """

    _gates = 4

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals(), units)
        self.state_size = [units, units]

    def call(self, inputs: TensorLike, states: Nest, training: TensorLike = None) -> Step:
        state, memory = states[0], states[1]
        sums = (self._separate_sums if self.implementation == 1 else self._joined_sums)(
            inputs, state, *self._draw_masks(inputs, state, training)
        )
        return lstm_step(self, lambda gate, seen: self._peeped(sums(gate), gate, seen), memory)

    def _separate_sums(
        self,
        inputs: TensorLike,
        state: TensorLike,
        input_masks: list[Tensor | None],
        state_masks: list[Tensor | None],
    ) -> Callable[[int], Tensor]:
        views = [masked(inputs, mask) for mask in input_masks]
        fed = list(map(dot, views, ops.split(self.kernel, 4, 1)))
        fed = list(map(biased, fed, ops.split(self.bias, 4))) if self.use_bias else fed
        views = [masked(state, mask) for mask in state_masks]
        return lambda gate: fed[gate] + dot(views[gate], self._block(self.recurrent_kernel, gate))

    def _joined_sums(
        self,
        inputs: TensorLike,
        state: TensorLike,
        input_masks: list[Tensor | None],
        state_masks: list[Tensor | None],
    ) -> Callable[[int], Tensor]:
        fed = dot(masked(inputs, input_masks[0]), self.kernel)
        joined = fed + dot(masked(state, state_masks[0]), self.recurrent_kernel)
        return ops.split(biased(joined, self.bias), 4, 1).__getitem__

    def _peeped(self, total: Tensor, gate: int, memory: TensorLike) -> Tensor:
        return total


@register
class PeepholeLSTMCell(LSTMCell):
    """An `LSTMCell` whose three gates also see the memory, through one weight for each unit."""

    _PEEPHOLES = (
        "input_gate_peephole_weights",
        "forget_gate_peephole_weights",
        None,
        "output_gate_peephole_weights",
    )

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        for name in filter(None, self._PEEPHOLES):
            setattr(self, name, self.add_weight(name, (self.units,), initializer=self.kernel_initializer))

    def _peeped(self, total: Tensor, gate: int, memory: TensorLike) -> Tensor:
        name = self._PEEPHOLES[gate]
        return total + getattr(self, name) * memory if name else total


@register
class StackedRNNCells(AbstractRNNCell):
    """Several cells as one, each fed by the one before."""

    def __init__(self, cells: Sequence[Cell], **kwargs: Any) -> None:
        for cell in cells:
            check_cell(cell)
        self.reverse_state_order = kwargs.pop("reverse_state_order", False)
        super().__init__(**kwargs)
        self.cells = list(cells)

    @property
    def _by_state(self) -> list[Cell]:
        return self.cells[::-1] if self.reverse_state_order else self.cells

    state_size = property(lambda self: tuple(cell.state_size for cell in self._by_state))
    output_size = property(lambda self: output_size_of(self.cells[-1]))

    def get_initial_state(
        self, inputs: TensorLike = None, batch_size: TensorLike = None, dtype: TypeName = None
    ) -> Nest:
        return tuple(initial_state_of(cell, inputs, batch_size, dtype) for cell in self._by_state)

    def build(self, input_shape: Any) -> None:
        shape = convert_shapes(input_shape)
        shape = shape[0] if isinstance(shape, list) else shape
        for cell in self.cells:
            build_cell(cell, shape)
            shape = (shape[0], *dims_of(output_size_of(cell)))
        self.built = True

    def call(self, inputs: Nest, states: Nest, constants: Nest = None, **kwargs: Any) -> tuple[Nest, Nest]:
        sizes, following = self.state_size, []
        given = nest.pack_sequence_as(sizes, nest.flatten(states))
        for cell, state in zip(self.cells, given[::-1] if self.reverse_state_order else given):
            own = {"constants": constants} if "constants" in call_parameters(cell)[0] else {}
            inputs, state = step_cell(
                cell, inputs, state if nest.is_nested(state) else [state], **own, **kwargs
            )
            following.append(state)
        return inputs, nest.pack_sequence_as(
            sizes, nest.flatten(following[::-1] if self.reverse_state_order else following)
        )

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"cells": [serialize(cell) for cell in self.cells]}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        return cls(
            **config | {"cells": [deserialize_layer(cell, custom_objects) for cell in config["cells"]]}
        )
