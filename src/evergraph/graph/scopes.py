"""The default graph, and the functions that act on it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Hashable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from evergraph.graph.graph import Graph
from evergraph.graph.stacks import defaults, remove_last
from evergraph.graph.tensor import Tensor


class _Ambient(threading.local):
    """The graph outside all `as_default` blocks. As in TensorFlow, a new thread starts with an empty one."""

    def __init__(self) -> None:
        self.graph = Graph()


_ambient = _Ambient()
_process_graph: Graph | None = None


def set_process_graph(graph: Graph | None) -> None:
    """Put one graph, the eager one, in the place of every thread's own."""
    global _process_graph
    _process_graph = graph


def get_default_graph() -> Graph:
    """The graph that new ops join: that of the innermost `as_default` block, or else the thread's own."""
    graphs = defaults.graphs
    return graphs[-1] if graphs else _process_graph or _ambient.graph


def graph_for_sessions() -> Graph:
    """The default graph, or the thread's own where ops run eagerly."""
    return _ambient.graph if executing_eagerly() else get_default_graph()


def graph_outside_functions() -> Graph:
    graphs = (graph for graph in reversed(defaults.graphs) if not graph.building_function)
    return next(graphs, _process_graph or _ambient.graph)


def reset_default_graph() -> None:
    """Start a new, empty default graph. Tensors and sessions of the old one keep working with it."""
    if defaults.graphs:
        raise AssertionError(
            "Do not use tf.reset_default_graph() to clear nested graphs. Leave the `as_default()` or "
            "`with tf.Session()` block first, or make a new tf.Graph()."
        )
    _ambient.graph = Graph()
    if _process_graph is not None:
        clear_eager_graph(_process_graph)


def clear_eager_graph(graph: Graph) -> None:
    """There is only one eager graph, so where TensorFlow starts a new graph, this one is emptied."""
    graph._collections.clear()
    graph._extensions.clear()


def executing_eagerly() -> bool:
    return get_default_graph().executes_eagerly


def graph_of(values: Iterable[Any]) -> Graph:
    """The graph that the tensors, variables and ops among `values` share, or else the default one."""
    default = get_default_graph()
    if default.building_function:
        return default
    first = shared = None
    for value in values:
        graph = value.owning_graph if isinstance(value, Tensor) else getattr(value, "graph", None)
        if graph is shared or not isinstance(graph, Graph):
            continue
        # Keras's placeholders in an eager program are in a side graph, which captures eager tensors.
        if shared is None or (shared.executes_eagerly and graph.building_function):
            first, shared = value, graph
        elif graph.executes_eagerly and shared.building_function:
            continue
        elif graph is not shared:
            raise ValueError(f"{value!r} must be from the same graph as {first!r}.")
    return default if shared is None else shared


class name_scope:
    """Name new ops under `name`, or `default_name` if that is None, in the graph of `values`.

    Args:
        name: It gets a suffix such as "_1" if it was used, unless it ends in a slash. `get_variable` ignores
            it.
    """

    def __init__(self, name: str | None, default_name: str | None = None, values: Any = None) -> None:
        if not (default_name is None or isinstance(default_name, str)):
            raise TypeError(f"`default_name` is {default_name!r}, not a string. Did you mean `values=`?")
        self.name = default_name if name is None else name
        self._values = values

    def __enter__(self) -> str:
        if self.name is None and self._values is not None:
            raise ValueError("At least one of name (None) and default_name (None) must be provided.")
        graph = get_default_graph() if self._values is None else graph_of(self._values)
        # Nearly every builder enters one of these, so it does the work of two blocks itself.
        self._graph, self._outer, self._graphs = graph, graph._current.prefix, defaults.graphs
        scope = graph.enter_name_scope(self.name)
        self._graphs.append(graph)
        return scope

    def __exit__(self, *error: object) -> None:
        graph, graphs = self._graph, self._graphs
        if graphs and graphs[-1] is graph:
            graphs.pop()
        else:
            remove_last(graphs, graph)
        graph._current.prefix = self._outer


def op_scope(values: Any, name: str | None, default_name: str | None = None) -> name_scope:
    """`name_scope` with its arguments in their old order."""
    return name_scope(name, default_name, values)


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Build outside any cond, loop, control dependency and function, under the same name scope."""
    graph = get_default_graph()
    if graph.executes_eagerly and graph.surroundings.function_collections is None:
        yield  # There is nothing to leave.
        return
    prefix = graph.get_name_scope()
    prefix = (prefix and prefix + "/").removeprefix(graph.surroundings.function_scope + "/")
    outer = graph_outside_functions()
    with (
        outer.as_default(),
        outer.name_scope(prefix),
        outer.control_dependencies(None),
        outer.surroundings.changed(function_collections=None, function_scope=""),
    ):
        yield


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """Make the ops that are created inside wait for others. Ops that exist already are not affected.

    Args:
        control_inputs: A list of ops or tensors, or None to forget those of outer blocks.
    """
    return get_default_graph().control_dependencies(control_inputs)


def device(device_name_or_function: Any) -> AbstractContextManager[None]:
    """Place the ops and variables that are made inside.

    Args:
        device_name_or_function: A name such as "/cpu:0" or "/job:ps", whose missing parts come from outer
            blocks; a function from an op to such a name; or None to forget those blocks.
    """
    return get_default_graph().device(device_name_or_function)


def colocate_with(op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
    return get_default_graph().colocate_with(op, ignore_existing)


def container(container_name: str) -> AbstractContextManager[str]:
    return get_default_graph().container(container_name)


def add_to_collection(name: Hashable, value: Any) -> None:
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Hashable, scope: str | None = None) -> list[Any]:
    """A new list of what the default graph has in a collection, in the order of adding.

    Args:
        key: The collection, mostly one of `GraphKeys`.
        scope: A regular expression for the start of the items' names.
    """
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Hashable) -> list[Any]:
    return get_default_graph().get_collection_ref(key)
