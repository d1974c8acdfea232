"""The global step, which counts a graph's training steps."""

from __future__ import annotations

from typing import Any

from evergraph.graph import Graph, GraphKeys, Tensor, dtypes, get_default_graph, name_scope
from evergraph.variables.get_variable import library_get_variable as get_variable
from evergraph.variables.initializers import Zeros
from evergraph.variables.request import VariableAggregation
from evergraph.variables.variable import VariableV2


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """The step's current value."""
    return int(sess.run(global_step_tensor))


def assert_global_step(global_step_tensor: Any) -> None:
    """Raise TypeError unless this is a scalar integer variable or tensor."""
    step = global_step_tensor
    if not isinstance(step, VariableV2 | Tensor):
        raise TypeError(f'Existing "global_step" must be a Variable or Tensor, not {step!r}.')
    if not step.dtype.base_dtype.is_integer:
        raise TypeError(f'Existing "global_step" does not have integer type: {step!r}.')
    if step.shape.ndims != 0 and step.shape.is_fully_defined():
        raise TypeError(f'Existing "global_step" is not scalar: {step!r}.')


def get_global_step(graph: Graph | None = None) -> Any:
    """The one member of `GLOBAL_STEP`, or else the tensor named "global_step:0", or else None."""
    graph = graph or get_default_graph()
    steps = graph.get_collection(GraphKeys.GLOBAL_STEP)
    if len(steps) > 1:
        return None
    try:
        step = steps[0] if steps else graph.get_tensor_by_name("global_step:0")
    except KeyError:
        return None
    assert_global_step(step)
    return step


def create_global_step(graph: Graph | None = None) -> Any:
    """Make the step, an int64 variable. Like any from `get_variable`, it lies in the variable scope."""
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        raise ValueError(
            '"global_step" already exists. Use tf.train.get_or_create_global_step() to share it.'
        )
    with graph.as_default(), name_scope(None):
        return get_variable(
            GraphKeys.GLOBAL_STEP,
            shape=[],
            dtype=dtypes.int64,
            initializer=Zeros(),
            trainable=False,
            collections=[GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP],
            aggregation=VariableAggregation.ONLY_FIRST_REPLICA,
        )


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    """The graph's step, made now if there is none."""
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step
