"""Calls of a function while a graph is built, which run its Python code each time.

TensorFlow traces once for each kind of arguments, so later calls must get the first one's variables.
"""

from __future__ import annotations

import contextlib
import copy
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, TypeVar

from evergraph import ops
from evergraph.graph import Tensor, as_dims, get_default_graph, merge_dims, nest
from evergraph.graph.graph import infer_shapes
from evergraph.graph.specs import TensorSpec
from evergraph.variables import VariableScope, VariableV2, get_variable_scope, variable_creator_scope
from evergraph.variables.store import VariableStore, default_store, with_variable_store
from evergraph.variables.variable_scope import default_names_restarted, scope_resumed, taken_scope_names

T = TypeVar("T")
# The calls between the function and the making of a variable. Names and order do not identify one, since
# a layer that the function keeps makes its weights in the first call only.
Site = tuple[tuple[CodeType, int], ...]


@dataclass
class _FirstCall:
    """What `get_variable` went by when the call began, and the variables that the call made."""

    scope: VariableScope
    taken_names: tuple[str, ...]
    store: VariableStore
    variables: dict[Site, list[VariableV2]] = field(default_factory=lambda: defaultdict(list))


class _FirstCalls(dict[Hashable, _FirstCall]):
    """Those of one graph that made variables."""


def call_inline(key: Hashable, name: str, body: Callable[[], T]) -> T:
    """Run `body`. Calls with equal keys have the same variables."""
    graph = get_default_graph()
    first_calls = graph.extension(_FirstCalls)
    with graph.collections_of_a_function(), graph.surroundings.changed(function_scope=graph.get_name_scope()):
        if key in first_calls:
            with _sharing(first_calls[key], name, sys._getframe()):
                return body()
        first = _FirstCall(copy.copy(get_variable_scope()), taken_scope_names(), default_store().copy())
        with _recording(first, sys._getframe()):
            result = body()
    if first.variables:
        first_calls[key] = first
    return result


@contextlib.contextmanager
def seen_as(specs: Sequence[Any], arguments: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Give the block `arguments` with only the static shapes of `specs`. Afterwards the full ones count."""
    graph = get_default_graph()
    start = graph.version

    def hidden(spec: TensorSpec, tensor: Tensor) -> Tensor:
        if tensor.dims != as_dims(spec.shape):
            tensor = ops.identity(tensor, "args")
            tensor.dims = as_dims(spec.shape)
        return tensor

    declared = nest.map_structure(hidden, specs, arguments, check_types=False)
    hides_any = graph.version > start
    yield declared
    for op in graph.get_operations()[start:] if hides_any else ():
        before = [tensor.dims for tensor in op.outputs]
        try:
            infer_shapes(op)
            found = [merge_dims(tensor.dims, dims) for tensor, dims in zip(op.outputs, before)]
        except ValueError:  # The op may be in a branch that these shapes never take.
            found = before
        for tensor, dims in zip(op.outputs, found):
            tensor.dims = dims


def _site(top: FrameType) -> Site:
    calls = []
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and frame is not top:
        calls.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    return tuple(calls)


def _recording(first: _FirstCall, top: FrameType) -> contextlib.AbstractContextManager[None]:
    def record(make: Callable[..., VariableV2], **keywords: object) -> VariableV2:
        variable = make(**keywords)
        first.variables[_site(top)].append(variable)
        return variable

    return variable_creator_scope(record)


@contextlib.contextmanager
def _sharing(first: _FirstCall, name: str, top: FrameType) -> Iterator[None]:
    left = {site: list(variables) for site, variables in first.variables.items()}
    refusal = NotImplementedError(
        f"{name} makes other variables than it did when first called with such arguments. While a graph is "
        "built, evergraph runs a function's Python code at each call. Make the variables outside it."
    )

    def share(make: Callable[..., VariableV2], **keywords: object) -> VariableV2:
        if not (variables := left.get(_site(top))):
            raise refusal
        return variables.pop(0)

    # A template reuses from its second call on, and then wants what the first call made.
    store = first.store.copy()
    store.for_reuse = default_store()
    with (
        scope_resumed(copy.copy(first.scope)),
        default_names_restarted(first.taken_names),
        with_variable_store(store),
        variable_creator_scope(share),
    ):
        yield
    if any(0 < len(left[site]) < len(variables) for site, variables in first.variables.items()):
        raise refusal
