"""Cells made of other cells: stacks, residual connections and device placement."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from evergraph import graph, ops
from evergraph.errors import MistakeWarning
from evergraph.graph import name_scope, nest
from evergraph.keras.utils.catalog import defined_in, deserialize_keras_object, serialize
from evergraph.layers.recurrent.cell import RNNCell, assert_like_rnncell
from evergraph.variables import variable_scope


class CellWrapper(RNNCell):
    """A cell that has the sizes and the zero state of the cell inside it."""

    def __init__(self, cell: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        assert_like_rnncell("cell", cell)
        self._cell = cell

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with name_scope(f"{type(self).__name__}ZeroState"):
            return self._cell.zero_state(batch_size, dtype)


class WeightlessWrapper(CellWrapper):
    """A wrapper with no scope or variables of its own."""

    def __init__(self, cell: Any, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self.cell = cell

    def _trackable_children(self) -> Mapping[str, Any]:
        return {"cell": self.cell, **super()._trackable_children()}  # The first name gives the keys.

    _config_names: tuple[str, ...] = ()

    def get_config(self) -> dict[str, Any]:
        """The keywords with which `from_config` makes a wrapper like this one. A function stays itself."""
        config = {"name": self.name, "trainable": self.trainable, "dtype": self.dtype}
        return (
            config | {"cell": serialize(self.cell)} | {n: getattr(self, f"_{n}") for n in self._config_names}
        )

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        from evergraph.layers.recurrent import cells, dropout  # `dropout` imports this module

        if not isinstance(config["cell"], dict):  # 1.15 needs the cell itself here.
            return cls(**config)
        known = defined_in(cells, dropout, sys.modules[__name__])
        return cls(
            **config | {"cell": deserialize_keras_object(config["cell"], known, custom_objects, "cell")}
        )


class ResidualWrapper(WeightlessWrapper):
    """Add a cell's inputs to its outputs, or combine the two with `residual_fn(inputs, outputs)`."""

    _config_names = ("residual_fn",)

    def __init__(
        self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(cell, **kwargs)
        self._residual_fn = residual_fn

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        outputs, state = self._cell(inputs, state, scope=scope)
        if self._residual_fn is not None:
            return self._residual_fn(inputs, outputs), state
        assert_same_shapes(inputs, outputs)
        return nest.map_structure(lambda x, y: x + y, inputs, outputs), state


def assert_same_shapes(inputs: Any, outputs: Any) -> None:
    """Raise unless the two nests match, without broadcasting."""
    nest.map_structure(lambda x, y: x.shape.assert_is_compatible_with(y.shape), inputs, outputs)


class DeviceWrapper(WeightlessWrapper):
    """Put a cell's ops on `device`."""

    _config_names = ("device",)

    def __init__(self, cell: Any, device: Any, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._device = device

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with graph.device(self._device):
            return super().zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        with graph.device(self._device):
            return self._cell(inputs, state, scope=scope)


class MultiRNNCell(RNNCell):
    """A stack of cells, each fed the output of the one before. Its state is the tuple of theirs."""

    _steps_without_scope = True

    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not cells:
            raise ValueError("Must specify at least one cell for MultiRNNCell.")
        if not nest.is_nested(cells):
            raise TypeError(f"cells must be a list or tuple, but saw: {cells}.")
        if len(set(map(id, cells))) < len(cells):
            warnings.warn(
                "MultiRNNCell was given the same cell object more than once, as `[cell] * n` does. Those "
                "layers silently share one set of weights, or fail if their inputs differ in width. For "
                "separate weights, make a cell for each layer: `[make_cell() for _ in range(n)]`.",
                MistakeWarning,
                stacklevel=2,
            )
        if not state_is_tuple and any(nest.is_nested(cell.state_size) for cell in cells):
            raise ValueError(
                "Some cells return tuples of states, but the flag state_is_tuple is not set. "
                f"Their sizes are {[cell.state_size for cell in cells]}."
            )
        self._cells, self._state_is_tuple = cells, state_is_tuple

    @property
    def state_size(self) -> Any:
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._state_is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        return self._cells[-1].output_size

    def _own(self, weight: Any, trainable: bool) -> None:
        """As in 1.15, the stack's weights are only those that its cells list."""

    def _trackable_children(self) -> Mapping[str, Any]:
        numbered = {f"cell-{index}": cell for index, cell in enumerate(self._cells)}
        return {**numbered, **super()._trackable_children()}

    def _members(self) -> list[Any]:
        return [cell for cell in self._cells if hasattr(type(cell), "trainable_weights")]

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with name_scope(f"{type(self).__name__}ZeroState"):
            if self._state_is_tuple:
                return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
            return super().zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> Any:
        if self._state_is_tuple and not nest.is_nested(state):
            raise ValueError(
                f"Expected state to be a tuple of length {len(self._cells)}, but received: {state}"
            )
        states, offset = [], 0
        for index, cell in enumerate(self._cells):
            with variable_scope(f"cell_{index}"):
                if self._state_is_tuple:
                    own = state[index]
                else:
                    own = ops.slice(state, [0, offset], [-1, cell.state_size])
                    offset += cell.state_size
                inputs, own = cell(inputs, own)
                states.append(own)
        return inputs, tuple(states) if self._state_is_tuple else ops.concat(states, 1)
