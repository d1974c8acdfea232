"""What the functions that run a cell have in common: the scope, the first state, and finished rows."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, dtypes, executing_eagerly, get_default_graph, nest
from evergraph.keras.engine.base_layer import Layer
from evergraph.variables import variable_scope


def in_loop() -> bool:
    """Whether new ops go into the body of a `while_loop`."""
    context = get_default_graph().control_flow_context
    return context is not None and context.loop is not None


@contextlib.contextmanager
def caching_scope(scope: Any, default_name: str | None = None) -> Iterator[Any]:
    """A variable scope whose new variables are read once for all steps."""
    with variable_scope(scope, default_name) as opened:
        # Inside an outer loop, a cached read would miss that loop's assignments.
        if opened.caching_device is None and not executing_eagerly() and not in_loop():
            opened.set_caching_device(lambda op: op.device)
        yield opened


def first_state(cell: Any, given: Any, batch_size: Any, dtype: Any) -> Any:
    """The state that was given, or else the cell's zeros."""
    if given is not None:
        return given
    if not dtype:
        raise ValueError("If there is no initial_state, you must give a dtype, such as dtype=tf.float32.")
    if getattr(cell, "get_initial_state", None) is not None:
        return cell.get_initial_state(inputs=None, batch_size=batch_size, dtype=dtype)
    return cell.zero_state(batch_size, dtype)


def output_dtype(explicit_dtype: Any, state: Any) -> Any:
    """The dtype that was given, or else the one that the whole state has."""
    if explicit_dtype is not None:
        return explicit_dtype
    found = {dtypes.as_dtype(part.dtype).base_dtype for part in nest.flatten(state)}
    if len(found) != 1:
        raise ValueError(
            f"Unable to infer a single dtype from a state with {found or 'no tensors'}: give dtype."
        )
    return found.pop()


def step(cell: Any, inputs: Any, state: Any) -> tuple[Any, Any]:
    """Call the cell. A Keras cell takes and gives even a single state in a list."""
    if isinstance(cell, Layer) and not hasattr(cell, "zero_state") and not nest.is_nested(state):
        output, new_state = cell(inputs, [state])
        return output, nest.flatten(new_state)[0]
    return cell(inputs, state)


def unless_finished(finished: Tensor, old: Any, new: Any) -> Any:
    """`new`, with `old`'s rows where `finished`. Scalars and TensorArrays have no rows, and move on."""

    def choose(before: Any, after: Any) -> Any:
        if isinstance(before, ops.TensorArray) or before.shape.ndims == 0:
            return after
        return ops.where(finished, before, after)

    nest.assert_same_structure(old, new)
    return nest.pack_sequence_as(new, list(map(choose, nest.flatten(old), nest.flatten(new))))


def restore_shapes(old: Any, new: Any) -> None:
    """Tell each tensor of `new` the static shape of its counterpart in `old`."""
    for before, after in zip(nest.flatten(old), nest.flatten(new)):
        if isinstance(after, Tensor):
            after.set_shape(before.shape)
