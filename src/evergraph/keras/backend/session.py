"""The session that Keras keeps, and reading and writing weights through it."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Graph,
    Operation,
    Tensor,
    control_dependencies,
    executing_eagerly,
    get_default_graph,
    get_default_session,
    init_scope,
    is_tensor,
    reset_default_graph,
)
from evergraph.graph.scopes import graph_outside_functions
from evergraph.keras.backend.settings import GraphState, graph_state, learning_phase
from evergraph.session import Session
from evergraph.variables import variables_initializer

if TYPE_CHECKING:
    from tensorboard.compat.proto.config_pb2 import ConfigProto


class _Kept(threading.local):
    session: Any = None
    initializes = True


_kept = _Kept()


def get_default_session_config() -> ConfigProto:
    from tensorboard.compat.proto.config_pb2 import ConfigProto

    return ConfigProto(allow_soft_placement=True)


def get_session(op_input_list: Sequence[Any] = ()) -> Any:
    """The default session, or else one of Keras's own, with all Keras weights initialized.

    Weights that already have a value in the session keep it.
    """
    session = get_default_session()
    if session is None:
        graph = op_input_list[0].graph if op_input_list else get_default_graph()
        if _kept.session is None or _kept.session.graph is not graph:
            _kept.session = Session(graph=graph, config=get_default_session_config())
        session = _kept.session
    pending = session.graph.extension(GraphState).uninitialized
    if pending:
        restore_deferred(session.graph)
    if pending and _kept.initializes:
        with session.graph.as_default():
            weights = list(pending.values())
            ready = session.run([ops.is_variable_initialized(weight) for weight in weights])
            if missing := [weight for weight, has in zip(weights, ready) if not has]:
                session.run(variables_initializer(missing))
        pending.clear()
    return session


def add_initializing_ops() -> None:
    """Add what `get_session` would for new weights, without running it. Graph-level seeds count these ops."""
    with init_scope():
        weights = list(graph_state().uninitialized.values())
        if weights and _kept.initializes and not executing_eagerly():
            for weight in weights:
                ops.is_variable_initialized(weight)
            variables_initializer(weights)


def restore_deferred(graph: Graph) -> None:
    """Give new weights and slots the values that `load_weights` found before they existed."""
    for restore in list(graph.extension(GraphState).deferred_restores.values()):
        restore()


def track_variable(v: Any) -> None:
    """Have `get_session` initialize a variable."""
    if not executing_eagerly():
        v.graph.extension(GraphState).uninitialized[id(v)] = v


def set_session(session: Any) -> None:
    """Have Keras use this session wherever there is no default one."""
    _kept.session = session


def manual_variable_initialization(value: bool) -> None:
    """With True, `get_session` leaves initializing to the program."""
    _kept.initializes = not value


def clear_session() -> None:
    """Start again with an empty graph, and so with fresh layer names and learning phase."""
    from evergraph.eager.execution import EAGER  # which a program that only uses `tf.layers` need not load

    reset_default_graph()
    for graph in (get_default_graph(), EAGER):
        vars(graph.extension(GraphState)).update(vars(GraphState()))
    _kept.session = None
    learning_phase()  # 1.15 adds it here, and graph-level seeds count its ops


def batch_get_value(tensors: Sequence[Any]) -> list[Any]:
    """The values of variables or tensors, as arrays."""
    if graph_outside_functions().executes_eagerly:
        with init_scope():
            return [tensor.numpy() for tensor in tensors]
    return get_session(tensors).run(list(tensors)) if tensors else []


def get_value(x: Any) -> Any:
    """The value of a variable or a tensor, as an array."""
    return batch_get_value([x])[0] if is_tensor(x) else x


def _assignment(variable: Any, rank: int) -> tuple[Tensor, Operation]:
    """A placeholder, and the op that writes it to the variable. As in 1.15 a variable gets them once."""
    made = variable.graph.extension(GraphState).assignments
    if id(variable) not in made:
        with variable.graph.as_default(), control_dependencies(None):
            source = ops.placeholder(variable.dtype.base_dtype, [None] * rank)
            write = variable.assign(source)  # of a mirrored variable, an op already
        made[id(variable)] = source, getattr(write, "op", write), variable
    return made[id(variable)][:2]


def batch_set_value(tuples: Iterable[tuple[Any, Any]]) -> None:
    """Give each variable its value. If one does not fit, none changes."""
    pairs = [(variable, np.asarray(value, variable.dtype.numpy)) for variable, value in tuples]
    for variable, array in pairs:
        if not variable.shape.is_compatible_with(array.shape):
            raise ValueError(
                f"Shapes {variable.shape} and {array.shape} are incompatible, for {variable.name}."
            )
    if graph_outside_functions().executes_eagerly:
        with init_scope():
            for variable, array in pairs:
                variable.assign(array)
    elif pairs:
        sources, writes = zip(*(_assignment(variable, array.ndim) for variable, array in pairs))
        get_session(writes).run(writes, {source: array for source, (_, array) in zip(sources, pairs)})


def set_value(x: Any, value: Any) -> None:
    """Give a variable a value."""
    batch_set_value([(x, value)])
