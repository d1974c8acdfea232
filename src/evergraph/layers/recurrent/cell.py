"""What every recurrent cell is, and what users' own cells come from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Tensor,
    convert_to_tensor,
    executing_eagerly,
    get_collection_ref,
    is_tensor,
    name_scope,
    static_value,
)
from evergraph.layers.recurrent.sizes import zero_state_tensors
from evergraph.layers.scoped import Layer
from evergraph.variables import PartitionedVariable, get_variable_scope, variable_scope


class LSTMStateTuple(NamedTuple):
    """An LSTM's memory `c` and its last output `h`."""

    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        if self.c.dtype != self.h.dtype:
            raise TypeError(f"Inconsistent internal state: {self.c.dtype} vs {self.h.dtype}")
        return self.c.dtype


def assert_like_rnncell(cell_name: str, cell: Any) -> None:
    """Raise TypeError unless `cell` has what the RNN functions use, whatever its class."""

    def has(name: str) -> bool:
        return hasattr(type(cell), name) or hasattr(cell, name)  # the first runs no property

    needs = {
        "'output_size' property is missing": has("output_size"),
        "'state_size' property is missing": has("state_size"),
        "either 'zero_state' or 'get_initial_state' method is required": has("zero_state")
        or has("get_initial_state"),
        "is not callable": callable(cell),
    }
    if faults := [fault for fault, met in needs.items() if not met]:
        raise TypeError(f"The argument {cell_name!r} ({cell}) is not an RNNCell: {', '.join(faults)}.")


class RNNCell(Layer):
    """One step of a recurrence: `cell(inputs, state)` gives `(output, next_state)`.

    A subclass defines `state_size`, `output_size`, and either `call`, whose `get_variable` calls
    the cell then owns and reuses, or `__call__(inputs, state, scope=None)`, which manages its own scope.
    """

    _is_tf_rnn_cell = True
    _steps_without_scope = False  # whether `build` and `call` are enough, which is how Keras uses a cell
    _owning_scope: Any = None

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        if scope is not None:
            with variable_scope(scope, custom_getter=self._rnn_get_variable) as scope:
                return super().__call__(inputs, state, scope=scope)
        if self._owning_scope is None:
            self._owning_scope = variable_scope(get_variable_scope(), custom_getter=self._rnn_get_variable)
        with self._owning_scope:
            return super().__call__(inputs, state)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self._owning_scope is not None:
            memo[id(self._owning_scope)] = None  # It is bound to this cell.
        return super().__deepcopy__(memo)

    def _rnn_get_variable(self, getter: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        variable = getter(*args, **kwargs)
        first = next(iter(variable)) if isinstance(variable, PartitionedVariable) else variable
        if executing_eagerly():
            self._own(variable, getattr(first, "trainable", False))
        else:
            self._own(
                variable, any(first is each for each in get_collection_ref(GraphKeys.TRAINABLE_VARIABLES))
            )
        return variable

    @property
    def state_size(self) -> Any:
        """The state's size without the batch axis: an int, a TensorShape, or a nest of those."""
        raise NotImplementedError(f"Abstract method: {type(self).__name__} must define state_size.")

    @property
    def output_size(self) -> Any:
        """The output's size without the batch axis."""
        raise NotImplementedError(f"Abstract method: {type(self).__name__} must define output_size.")

    def build(self, _: Any) -> None:
        """Make the weights, unless `call` gets them by name."""

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        """`zero_state` under Keras's name, where `inputs` can supply the batch size and the dtype."""
        if inputs is not None:
            inputs = convert_to_tensor(inputs, name="inputs")
            given = static_value(batch_size) if is_tensor(batch_size) else batch_size
            known = None if inputs.dims is None else inputs.dims[0]
            if batch_size is not None and given != known:
                raise ValueError(
                    f"batch size from input tensor is different from {batch_size}: it is {known}."
                )
            if dtype is not None and inputs.dtype != dtype:
                raise ValueError(f"dtype from input tensor is different from {dtype}: it is {inputs.dtype}.")
            batch_size, dtype = known or ops.shape(inputs)[0], inputs.dtype
        if batch_size is None or dtype is None:
            raise ValueError(
                f"batch_size and dtype cannot be None without inputs, but are {batch_size} and {dtype}."
            )
        return self.zero_state(batch_size, dtype)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        """A state of zeros."""
        with name_scope(f"{type(self).__name__}ZeroState"):
            return zero_state_tensors(self.state_size, batch_size, dtype)


class LayerRNNCell(RNNCell):
    """A cell that makes its weights in `build`, as any other layer does."""

    _steps_without_scope = True

    def __call__(self, inputs: Any, state: Any, scope: Any = None, *args: Any, **kwargs: Any) -> Any:
        return Layer.__call__(self, inputs, state, *args, scope=scope, **kwargs)


def input_depth(shape: Any) -> int:
    """The size of the last axis of a cell's input, which its weights' shapes depend on."""
    shape = shape.shape if isinstance(shape, Tensor) else shape
    depth = getattr(shape[-1], "value", shape[-1])
    if depth is None:
        raise ValueError(f"Expected inputs.shape[-1] to be known, saw shape: {shape}")
    return depth
