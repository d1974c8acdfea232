"""Stacks of bidirectional layers, in which each layer reads both directions of the one below."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.layers.recurrent.dynamic_rnn import bidirectional_dynamic_rnn
from evergraph.layers.recurrent.static_rnn import static_bidirectional_rnn
from evergraph.variables import get_variable_scope, variable_scope


def _stack(
    run_layer: Callable[..., Any], inputs: Any, cells: Sequence[Any], states: Sequence[Any], scope: Any
) -> tuple[Any, Any, Any]:
    """Run the layers in turn. `cells` and `states` each hold the forward list and the backward list."""
    for side, own, first in zip(("fw", "bw"), cells, states):
        if not own:
            raise ValueError(f"Must specify at least one {side} cell for BidirectionalRNN.")
        if not isinstance(own, list):
            raise ValueError(f"cells_{side} must be a list of RNNCells (one per layer), not {own}.")
        if first is not None and (not isinstance(first, list) or len(first) != len(own)):
            raise ValueError(f"initial_states_{side} must be a list of state tensors (one per layer).")
    if len(cells[0]) != len(cells[1]):
        raise ValueError(
            f"Forward and Backward cells must have the same depth: {len(cells[0])}, {len(cells[1])}."
        )
    finals = []
    with variable_scope(scope or "stack_bidirectional_rnn"):
        for index, pair in enumerate(zip(*cells)):
            with variable_scope(f"cell_{index}"):
                inputs, *final = run_layer(*pair, inputs, *(first and first[index] for first in states))
            finals.append(final)
    forward, backward = zip(*finals)
    return inputs, forward, backward


def stack_bidirectional_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: Sequence[Any],
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Layers of `static_bidirectional_rnn`: the top outputs, and each direction's tuple of last states."""

    def run_layer(*arguments: Any) -> Any:
        arguments += (dtype, sequence_length, get_variable_scope())
        return static_bidirectional_rnn(*arguments)

    return _stack(run_layer, inputs, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), scope)


def stack_bidirectional_dynamic_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: Any,
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, Any, Any]:
    """Layers of `bidirectional_dynamic_rnn`: the top outputs, and each direction's tuple of last states."""

    def run_layer(cell_fw: Any, cell_bw: Any, below: Any, *first: Any) -> Any:
        options: Any = (*first, dtype, parallel_iterations, swap_memory, time_major)
        outputs, states = bidirectional_dynamic_rnn(cell_fw, cell_bw, below, sequence_length, *options)
        return ops.concat(outputs, 2), *states

    return _stack(run_layer, inputs, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), scope)
