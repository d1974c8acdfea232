"""Stages that collect elements by a key."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from evergraph.data.datasets.stages.batching import listed
from evergraph.data.datasets.stages.calling import Function, bound
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Item,
    Pipeline,
    Trait,
    invalid,
    shape_of,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value


def _keyed(items: Iterator[Item], key_of: Callable[[Item], Item]) -> Iterator[tuple[Item, Item]]:
    """Each item after its key, or after the failure to find one."""
    for item in items:
        key = key_of(item)
        is_scalar = isinstance(key, Failure) or not shape_of(key[0])
        yield (key if is_scalar else invalid("`key_func` must return a scalar int64.")), item


@stage("GroupByWindowDataset")
def _group_by_window(
    source: Pipeline,
    for_key: list[Value],
    for_reduce: list[Value],
    for_size: list[Value],
    *,
    key_func: FunctionGraph,
    reduce_func: FunctionGraph,
    window_size_func: FunctionGraph,
) -> Pipeline:
    functions = (
        Function(key_func, for_key),
        Function(reduce_func, for_reduce),
        Function(window_size_func, for_size),
    )

    def grouped(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        key_of, reduce, size_of = bound(functions, scope)
        windows: dict[Element, list[Element]] = {}
        sizes: dict[Element, Item] = {}
        turns = itertools.count()

        def flushed(key: Element) -> Iterator[Item]:
            arguments = (*key, listed(windows.pop(key)))
            if isinstance(result := reduce(arguments), Failure):
                return iter([result])
            return result[0].open(scope.called_with(arguments, next(turns), "window"))

        for key, item in _keyed(items, key_of):
            size = sizes.get(key) or size_of(key)
            if isinstance(size, Failure):
                yield size
            elif size[0] <= 0:
                yield invalid(f"Window size must be greater than zero, but got {size[0]}.")
            else:
                sizes[key] = size
                windows.setdefault(key, []).append(item)
                if len(windows[key]) == size[0]:
                    yield from flushed(key)
        for key in sorted(windows):
            yield from flushed(key)

    return source.followed_by(grouped, *functions)


@stage("ExperimentalGroupByReducerDataset")
def _group_by_reducer(
    source: Pipeline,
    *captured: list[Value],
    key_func: FunctionGraph,
    init_func: FunctionGraph,
    reduce_func: FunctionGraph,
    finalize_func: FunctionGraph,
) -> Pipeline:
    functions = list(map(Function, (key_func, init_func, reduce_func, finalize_func), captured))

    def reduced(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        key_of, start, reduce, finalize = bound(functions, scope)
        states: dict[Element, Element] = {}
        for key, item in _keyed(items, key_of):
            state = states.get(key) or start(key)
            state = state if isinstance(state, Failure) else reduce(state + item)
            if isinstance(state, Failure):
                yield state
            else:
                states[key] = state
        yield from (finalize(states[key]) for key in sorted(states))

    return source.followed_by(reduced, *functions)


@stage("UniqueDataset")
def _unique(source: Pipeline) -> Pipeline:
    def new(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        seen = set()
        for item in items:
            if isinstance(item, Failure):
                yield item
            elif (key := (shape_of(item[0]), *np.asarray(item[0], object).flat)) not in seen:
                seen.add(key)
                yield item
            else:
                scope.check_cancelled()

    return source.followed_by(new, traits=Trait.SEARCHES if source.size < 0 else Trait.NONE)
