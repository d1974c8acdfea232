"""Dropout around a recurrent cell."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import TensorShape, convert_to_tensor, name_scope, nest, static_value
from evergraph.layers.recurrent.cell import LSTMStateTuple
from evergraph.layers.recurrent.wrappers import WeightlessWrapper


def _all_but_memory(substate: Any) -> Any:
    if isinstance(substate, LSTMStateTuple):
        return LSTMStateTuple(c=False, h=True)
    return not isinstance(substate, ops.TensorArray)


def _checked(name: str, probability: Any) -> Any:
    """A float if the probability is known now, otherwise a tensor."""
    tensor = convert_to_tensor(probability)
    known = static_value(tensor)
    if known is None:
        return tensor
    if not 0 <= known <= 1:
        raise ValueError(f"Parameter {name} must be between 0 and 1: {known}")
    return float(known)


class DropoutWrapper(WeightlessWrapper):
    """Drop parts of a cell's inputs, outputs and state, but never of an LSTM's memory.

    With `variational_recurrent`, one mask for each run serves all steps and the whole batch.
    `dropout_state_filter_visitor` says of each part of the state whether to drop from it.
    """

    _config_names = (
        *("input_keep_prob", "output_keep_prob", "state_keep_prob"),
        *("variational_recurrent", "input_size", "seed", "dropout_state_filter_visitor"),
    )

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Callable[[Any], Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(cell, dtype=dtype, **kwargs)
        if dropout_state_filter_visitor is not None and not callable(dropout_state_filter_visitor):
            raise TypeError(f"dropout_state_filter_visitor must be callable: {dropout_state_filter_visitor}")
        self._dropout_state_filter = dropout_state_filter_visitor or _all_but_memory
        with name_scope("DropoutWrapperInit"):
            self._input_keep_prob = _checked("input_keep_prob", input_keep_prob)
            self._state_keep_prob = _checked("state_keep_prob", state_keep_prob)
            self._output_keep_prob = _checked("output_keep_prob", output_keep_prob)
        self._variational_recurrent, self._seed = variational_recurrent, seed
        self._input_size, self._dropout_state_filter_visitor = input_size, dropout_state_filter_visitor
        self._noise: dict[str, list[Any]] = {}
        if variational_recurrent:
            if dtype is None:
                raise ValueError("When variational_recurrent=True, dtype must be provided")
            if self._drops("input"):
                if input_size is None:
                    raise ValueError(
                        "When variational_recurrent=True and input_keep_prob < 1.0 or is unknown, "
                        "input_size must be provided"
                    )
                self._draw_noise("input", input_size)
            self._draw_noise("state", cell.state_size)
            self._draw_noise("output", cell.output_size)

    @property
    def wrapped_cell(self) -> Any:
        return self._cell

    def _keep_prob(self, role: str) -> Any:
        return getattr(self, f"_{role}_keep_prob")

    def _drops(self, role: str) -> bool:
        return not isinstance(self._keep_prob(role), float) or self._keep_prob(role) < 1

    def _seed_for(self, role: str, index: int) -> int | None:
        """The seed that 1.15 derives for one tensor's mask."""
        if self._seed is None:
            return None
        digest = hashlib.md5(f"{self._seed}{role}_{index}".encode(), usedforsecurity=False).digest()
        return int.from_bytes(digest[:4], "big") & 0x7FFFFFFF

    def _draw_noise(self, role: str, sizes: Any) -> None:
        self._noise[role] = [
            ops.random_uniform(
                ops.concat(([1], TensorShape(size).as_list()), 0),
                dtype=self.dtype,
                seed=self._seed_for(role, index),
            )
            for index, size in enumerate(nest.flatten(sizes))
        ]

    def _dropped(self, role: str, values: Any) -> Any:
        if not self._drops(role):
            return values
        keep, indices = self._keep_prob(role), itertools.count()

        def drop(chosen: Any, value: Any) -> Any:
            index = next(indices)
            if chosen is False:
                return value
            if not self._variational_recurrent:
                return ops.dropout(value, rate=1 - keep, seed=self._seed_for(role, index))
            mask = ops.floor(keep + self._noise[role][index])
            result = ops.div(value, keep) * mask
            result.set_shape(value.shape)
            return result

        chosen = values
        if role == "state":
            chosen = nest.get_traverse_shallow_structure(self._dropout_state_filter, values)
        return nest.map_structure_up_to(chosen, drop, chosen, values)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        output, state = self._cell(self._dropped("input", inputs), state, scope=scope)
        state = self._dropped("state", state)
        return self._dropped("output", output), state
