"""Keras's recurrent layers, which run a cell over whole sequences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, nest
from evergraph.keras.backend import session, tensors
from evergraph.keras.backend.rnn import Nest, rnn
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.calls import call_parameters
from evergraph.keras.engine.configuration import deserialize_layer, register, settings_of
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of, map_shapes
from evergraph.keras.layers import cells
from evergraph.keras.layers.constructors import Options, constructor, inserted, options_of
from evergraph.keras.utils.catalog import serialize

FLAGS = dict.fromkeys(("return_sequences", "return_state", "go_backwards", "stateful", "unroll"), False)


def _listed(value: Nest) -> list[Nest] | None:
    return None if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _standardize_args(
    inputs: Nest, initial_state: Nest, constants: Nest, num_constants: int | None
) -> tuple[Nest, list[Nest] | None, list[Nest] | None]:
    """The sequence, the states and the constants of a call. A list of inputs has all three, in that order."""
    if isinstance(inputs, list):
        end = len(inputs) - (num_constants or 0) if len(inputs) > 1 else 1
        inputs, initial_state, constants = (
            inputs[0],
            inputs[1:end] or initial_state,
            inputs[end:] or constants,
        )
    return inputs, _listed(initial_state), _listed(constants)


class TakesStates(Layer):
    """A layer whose call may be given initial states and constants.

    Those that come from other layers become further inputs, as a model's config has them.
    """

    supports_masking = True
    _num_constants = 0
    _emptied_keywords: tuple[str, ...] = ()  # what 1.15's config then shows as None

    def __call__(
        self, inputs: Nest, initial_state: Nest = None, constants: Nest = None, **kwargs: Any
    ) -> Nest:
        inputs, initial_state, constants = _standardize_args(
            inputs, initial_state, constants, self._num_constants
        )
        self._num_constants = len(constants) if constants else self._num_constants
        extras = [*(initial_state or ()), *(constants or ())]
        if not (extras and all(hasattr(x, "_keras_history") for x in nest.flatten(extras))):
            given = {"initial_state": initial_state, "constants": constants}
            return super().__call__(
                inputs, **kwargs, **{name: value for name, value in given.items() if value}
            )
        count = len(nest.flatten(inputs))
        own = nest.flatten(self.input_spec) if self.input_spec else [None] * count
        self.input_spec = own + [None] * len(nest.flatten(extras))
        try:
            return super().__call__([inputs, *extras], **kwargs, **dict.fromkeys(self._emptied_keywords))
        finally:
            self.input_spec = self.input_spec[:count]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"num_constants": self._num_constants} if self._num_constants else {})

    @classmethod
    def _with_constants(cls, config: Mapping[str, Any]) -> Self:
        layer = cls(**{name: value for name, value in config.items() if name != "num_constants"})
        layer._num_constants = config.get("num_constants", 0)
        return layer


def sequence_shape(input_shape: Any) -> Any:
    """The shapes of the sequences alone, where a list also has those of states and constants."""
    shapes = map_shapes(TensorShape, input_shape)
    return shapes[0] if isinstance(shapes, list) else shapes


@register
class RNN(TakesStates):
    """Runs a cell, or a list of them, over [batch, steps, features].

    A `stateful` layer starts from where the last run of its `updates` ended, and needs a fixed batch size.
    """

    state_spec: Any = None
    constants_spec: Any = None
    _self_states: Nest = None

    def __init__(
        self,
        cell: cells.Cell,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        cell = cells.StackedRNNCells(cell) if type(cell) in (list, tuple) else cell
        cells.check_cell(cell)
        self.zero_output_for_mask = kwargs.pop("zero_output_for_mask", False)
        if "input_dim" in kwargs or "input_length" in kwargs:
            kwargs.setdefault(
                "input_shape", (kwargs.pop("input_length", None), kwargs.pop("input_dim", None))
            )
        super().__init__(**kwargs)
        self._keep(locals(), settings_of(RNN))

    @property
    def states(self) -> Nest:
        """A stateful layer's variables, and otherwise a None for each state."""
        if self._self_states is not None:
            return self._self_states
        return self._like_states([None] * len(nest.flatten(self.cell.state_size)))

    def __setattr__(self, name: str, value: object) -> None:
        """States are no weights, and are not saved."""
        super().__setattr__("_self_states" if name == "states" else name, value)

    def _like_states(self, values: Sequence[Any]) -> Nest:
        size = self.cell.state_size
        return nest.pack_sequence_as(size, values) if nest.is_nested(size) else list(values)

    def _batch_and_steps(self, shape: Any) -> tuple[int | None, int | None]:
        first, second = dims_of(nest.flatten(shape)[0])[:2]
        return (second, first) if self.time_major else (first, second)

    def _state_shapes(self, shape: Any) -> list[TensorShape]:
        """The shapes of the states, for sequences of `shape`."""
        batch = TensorShape(self._batch_and_steps(shape)[:1])
        return [batch.concatenate(size) for size in nest.flatten(self.cell.state_size)]

    def build(self, input_shape: Any) -> None:
        shapes = sequence_shape(input_shape)
        batch, _ = self._batch_and_steps(shapes)
        leading = [batch if self.stateful else None, None][:: -1 if self.time_major else 1]
        specs = [InputSpec(shape=(*leading, *dims_of(shape)[2:])) for shape in nest.flatten(shapes)]
        self.input_spec = specs + nest.flatten(self.input_spec)[len(specs) :]
        cells.build_cell(self.cell, nest.map_structure(lambda shape: (batch, *dims_of(shape)[2:]), shapes))
        self.state_spec = [
            InputSpec(shape=[None, *dims_of(shape)[1:]]) for shape in self._state_shapes(shapes)
        ]
        if self.stateful:
            self.reset_states()
        self.built = True

    def reset_states(self, states: Nest = None) -> None:
        """Set a stateful layer's states to the given arrays, or to zero."""
        if not self.stateful:
            raise AttributeError("Layer must be stateful.")
        variables = nest.flatten(self.states)
        if variables[0] is None:
            self._self_states = self._like_states(
                [tensors.zeros(dims, self.dtype) for dims in self._fixed_state_sizes()]
            )
            if states is None:
                return
            variables = nest.flatten(self.states)
        shapes = [tuple(dims_of(variable.shape)) for variable in variables]
        values = list(map(np.zeros, shapes)) if states is None else nest.flatten(states)
        if list(map(np.shape, values)) != shapes:
            raise ValueError(f"Layer {self.name} expects {len(shapes)} states, of the shapes {shapes}.")
        session.batch_set_value(zip(variables, values))

    def _fixed_state_sizes(self) -> list[list[int]]:
        known = getattr(nest.flatten(self.input_spec)[0], "shape", None)
        shapes = self._state_shapes(TensorShape(known)) if known else []
        if not (shapes and all(shape.is_fully_defined() for shape in shapes)):
            raise ValueError(
                "If a RNN is stateful, it needs to know its batch size. Give `batch_input_shape` to the "
                "first layer, or `batch_shape` to the Input."
            )
        return list(map(dims_of, shapes))

    def get_initial_state(self, inputs: Nest) -> list[Nest]:
        """The cell's starting states for this batch of sequences."""
        first = nest.flatten(inputs)[0]
        state = cells.initial_state_of(self.cell, None, ops.shape(first)[int(self.time_major)], first.dtype)
        return list(state) if nest.is_nested(state) else [state]

    def _process_inputs(
        self, inputs: Nest, initial_state: Nest, constants: Nest
    ) -> tuple[Nest, list[Nest], Nest]:
        """The sequence, the states to start from, and the constants."""
        inputs, initial_state, constants = _standardize_args(
            inputs, initial_state, constants, self._num_constants
        )
        if initial_state is None:
            return inputs, list(self.states) if self.stateful else self.get_initial_state(inputs), constants
        states, shapes = nest.flatten(initial_state), self._state_shapes(nest.flatten(inputs)[0].shape)
        if len(states) != len(shapes):
            raise ValueError(f"Layer has {len(shapes)} states but was passed {len(states)} initial states.")
        if not all(shape[1:].is_compatible_with(state.shape[1:]) for shape, state in zip(shapes, states)):
            raise ValueError(
                f"An `initial_state` was passed that is not compatible with `cell.state_size`: got "
                f"{[state.shape for state in states]} for the sizes {self.cell.state_size}"
            )
        return inputs, list(self._like_states(states)), constants

    def call(
        self,
        inputs: Nest,
        mask: Nest = None,
        training: TensorLike = None,
        initial_state: Nest = None,
        constants: Nest = None,
    ) -> Nest:
        inputs, initial_state, constants = self._process_inputs(inputs, initial_state, constants)
        output, states = self._run(inputs, initial_state, constants, nest.flatten(mask)[0], training)
        if self.stateful:
            self.add_update(list(map(ops.assign, nest.flatten(self.states), nest.flatten(states))))
        if not self.return_state:
            return output
        return [*(output if isinstance(output, list) else [output]), *states]

    def _run(
        self, inputs: Nest, states: list[Nest], constants: Nest, mask: Tensor | None, training: TensorLike
    ) -> tuple[Nest, Sequence[Nest]]:
        """The layer's output and its last states."""
        _, steps = self._batch_and_steps(nest.flatten(inputs)[0].shape)
        if self.unroll and steps is None:
            raise ValueError(
                "Cannot unroll a RNN if the time dimension is undefined. Give the input a fixed length."
            )
        if constants and "constants" not in call_parameters(self.cell)[0]:
            raise ValueError(
                f"RNN cell does not support constants: {type(self.cell).__name__}.call has no such parameter"
            )
        for cell in (self.cell, *getattr(self.cell, "submodules", ())):
            if hasattr(cell, "reset_dropout_mask"):
                cell.reset_dropout_mask()
                cell.reset_recurrent_dropout_mask()
        offered = {"training": training} | ({"constants": tuple(constants)} if constants else {})

        def step(values: Nest, before: Nest) -> tuple[Nest, Nest]:
            output, after = cells.step_cell(self.cell, values, before, **offered)
            return output, after if nest.is_nested(after) else [after]

        flags = {
            name: getattr(self, name)
            for name in ("go_backwards", "unroll", "time_major", "zero_output_for_mask")
        }
        last, outputs, after = rnn(
            step, inputs, states, mask=mask, input_length=self._loop_limit(steps), **flags
        )
        return outputs if self.return_sequences else last, after

    def _loop_limit(self, steps: int | None) -> int | None:
        return None

    def compute_mask(self, inputs: Nest, mask: Nest = None) -> Nest:
        of_output = nest.flatten(mask)[0] if self.return_sequences else None
        return [of_output, *[None] * len(self.states)] if self.return_state else of_output

    def _output_shapes(self, shape: Any) -> list[TensorShape]:
        """The shapes of one step's outputs, without the batch."""
        return list(map(TensorShape, nest.flatten(cells.output_size_of(self.cell))))

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = sequence_shape(input_shape)
        batch, steps = self._batch_and_steps(shape)
        leading = [batch, steps][:: -1 if self.time_major else 1] if self.return_sequences else [batch]
        shapes = list(map(TensorShape(leading).concatenate, self._output_shapes(shape)))
        shapes += self._state_shapes(shape) if self.return_state else []
        return shapes[0] if len(shapes) == 1 else shapes

    def get_config(self) -> dict[str, Any]:
        config = super().get_config() | ({"zero_output_for_mask": True} if self.zero_output_for_mask else {})
        return config | ({"cell": serialize(self.cell)} if "cell" in config else {})

    @classmethod
    def _settings(cls) -> list[str]:
        return settings_of(RNN)

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        cell = {"cell": deserialize_layer(config["cell"], custom_objects)} if "cell" in config else {}
        return cls._with_constants(config | cell)


def _of_the_cell(name: str) -> property:
    return property(lambda layer: getattr(layer.cell, name))


class OwnCell(RNN):
    """An RNN that makes its own cell, and so takes the cell's settings and shows them as its own."""

    _cell_class: type[Layer]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in settings_of(cls._cell_class) if "_cell_class" in vars(cls) else ():
            setattr(cls, name, _of_the_cell(name))

    def __init__(self, **kwargs: Any) -> None:
        of_cell = {name: kwargs.pop(name) for name in settings_of(self._cell_class) if name in kwargs}
        kwargs.pop("implementation", None)  # old configs have it for a SimpleRNN too
        super().__init__(self._cell_class(dtype=kwargs.get("dtype"), **of_cell), **kwargs)
        self.input_spec = self.input_spec or [InputSpec(ndim=3)]

    def call(  # type: ignore[override]
        self, inputs: Nest, mask: Nest = None, training: TensorLike = None, initial_state: Nest = None
    ) -> Nest:
        return super().call(inputs, mask, training, initial_state)

    @classmethod
    def _settings(cls) -> list[str]:
        return [*settings_of(RNN)[1:], *settings_of(cls._cell_class), "activity_regularizer"]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:  # type: ignore[override]
        """Keras 2.0 had an implementation 0, which gave the results of 1."""
        return cls._with_constants(
            config | ({"implementation": 1} if config.get("implementation") == 0 else {})
        )


def layer_options(of_cell: Options, flags: Options = FLAGS, before: str = "reset_after") -> Options:
    """A cell's options with those of the layer around it, whose `flags` come last or `before` one of them."""
    options = inserted(of_cell, "kernel_constraint", activity_regularizer=None)
    return inserted(options, before, **flags) if before in options else options | flags


@register
class SimpleRNN(OwnCell):
    """An `RNN` of a `SimpleRNNCell`, with the settings of both."""

    _cell_class = cells.SimpleRNNCell
    __init__ = constructor(OwnCell.__init__, layer_options(options_of(_cell_class)))


@register
class GRU(OwnCell):
    """An `RNN` of a `GRUCell`, with the settings of both."""

    _cell_class, _only_in_version_1 = cells.GRUCell, True
    __init__ = constructor(OwnCell.__init__, layer_options(options_of(_cell_class)))


@register
class LSTM(OwnCell):
    """An `RNN` of an `LSTMCell`, with the settings of both."""

    _cell_class, _only_in_version_1 = cells.LSTMCell, True
    __init__ = constructor(OwnCell.__init__, layer_options(options_of(_cell_class)))
