"""The stack of variable creators, at whose end a variable is built."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from evergraph.graph import get_default_graph
from evergraph.graph.scopes import graph_outside_functions
from evergraph.variables.provenance import passing_through
from evergraph.variables.ref_variable import RefVariable
from evergraph.variables.request import (
    CREATOR_KEYWORDS,
    V2_CREATOR_KEYWORDS,
    Function,
    Request,
    VariableAggregation,
)
from evergraph.variables.resource_variable import ResourceVariable
from evergraph.variables.variable import Variable
from evergraph.variables.variable_scope import get_variable_scope

_resource_by_default = False


def enable_resource_variables() -> None:
    """Make resource variables wherever nothing says which kind to make."""
    global _resource_by_default
    _resource_by_default = True


def disable_resource_variables() -> None:
    """Make reference variables wherever nothing says which kind to make."""
    global _resource_by_default
    _resource_by_default = False


def resource_variables_enabled() -> bool:
    """Whether resource variables are the default kind."""
    return _resource_by_default


class _CreatorStack(threading.local):
    creators: tuple[Function, ...] = ()  # outermost first


@contextlib.contextmanager
def variable_creator_scope(variable_creator: Function) -> Iterator[None]:
    """Send each new variable through `variable_creator(next_creator, **keywords)`.

    The innermost creator runs first, so the outermost has the last word. A creator may change the
    keywords, call `next_creator` any number of times, and return anything.
    """
    stack = get_default_graph().extension(_CreatorStack)
    outer = stack.creators
    stack.creators = (*outer, variable_creator)
    try:
        yield
    finally:
        stack.creators = outer


def create_variable(request: Request, *, v2: bool = False) -> Any:
    """Pass a request through this thread's creators. The V2 spelling has fewer keywords."""
    build = _build_v2 if v2 else _build
    creators = get_default_graph().extension(_CreatorStack).creators
    if not creators:
        return build(request)
    if request.aggregation is None:
        request = request.but(aggregation=VariableAggregation.NONE)

    def step(**keywords: Any) -> Any:
        return build(Request.of(keywords))

    for creator in creators:
        step = _before(step, creator)
    with passing_through("creator", reversed(creators)):
        return step(**request.keywords(V2_CREATOR_KEYWORDS if v2 else CREATOR_KEYWORDS))


def _before(next_creator: Function, creator: Function) -> Function:
    return lambda **keywords: creator(next_creator, **keywords)


def _build(request: Request) -> Variable:
    if request.variable_def is not None:
        use_resource = request.variable_def.is_resource
    elif graph_outside_functions().executes_eagerly:
        use_resource = True
    else:
        choices = (request.use_resource, get_variable_scope().use_resource, _resource_by_default)
        use_resource = next(choice for choice in choices if choice is not None)
    return (ResourceVariable if use_resource else RefVariable).from_request(request)


def _build_v2(request: Request) -> Variable:
    return ResourceVariable.from_request(request.but(collections=None))
