"""Stages that call a function on each element."""

from __future__ import annotations

import collections
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.batching import batch
from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.pipeline import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    Element,
    Failure,
    Group,
    Item,
    Pipeline,
    Scope,
    chunks,
    invalid,
    owned,
    rows,
    shape_of,
    stage,
)
from evergraph.data.datasets.stages.vectorizing import Vectorized
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value, require

# Threads pay off only for ops that spend their time outside the interpreter.
_WORTH_A_THREAD = {"PyFunc", "PyFuncStateless", "EagerPyFunc", "DecodeJpeg", "DecodePng", "DecodeAndCropJpeg"}
_READ_AHEAD_COUNT = 128
_READ_AHEAD_BYTES = 1 << 21


def parallelism(requested: int) -> int:
    require(requested > 0 or requested == AUTOTUNE, "num_parallel_calls must be greater than zero.")
    return os.cpu_count() or 1 if requested == AUTOTUNE else requested


def _is_end(item: Item) -> bool:
    """A function ends its dataset by raising OutOfRangeError, as StopIteration in a py_func does."""
    return isinstance(item, errors.OutOfRangeError)


def _until_end(items: Iterator[Item]) -> Iterator[Item]:
    return itertools.takewhile(lambda item: not _is_end(item), items)


def _in_threads(apply: Callable[[Item], Item], items: Iterator[Item], workers: int) -> Iterator[Item]:
    pool = ThreadPoolExecutor(workers, "evergraph-map")
    pending: collections.deque[Future[Item]] = collections.deque()
    try:
        for item in items:
            pending.append(pool.submit(apply, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _bytes_in(item: Item) -> int:
    parts = () if isinstance(item, Failure) else item
    return sum(len(part) if isinstance(part, bytes) else getattr(part, "nbytes", 0) for part in parts)


class _Map:
    """A map, run in threads, a group at a time or an element at a time. All give the same items."""

    def __init__(self, source: Pipeline, function: Function, workers: int) -> None:
        self._source = source
        self._function = function
        facts = function.facts
        self._workers = workers if facts.op_types & _WORTH_A_THREAD and not facts.seeded else 1

    def _vectorized(self, scope: Scope) -> Vectorized | None:
        if self._workers > 1 or self._function.facts.has_effects:
            return None
        return Vectorized.of(self._function.graph, scope)

    def _apply_to_group(self, group: Group, vectorized: Vectorized, apply: Callable[[Item], Item]) -> Group:
        return vectorized(group, self._function.captured) or [apply(item) for item in rows(group)]

    def open(self, scope: Scope) -> Iterator[Item]:
        apply, items = self._function.bound(scope), self._source.open(scope)
        if self._workers > 1:
            return _until_end(_in_threads(apply, items, self._workers))
        if self._source.pure and self._function.pure and (vectorized := self._vectorized(scope)):
            return self._reading_ahead(items, vectorized, apply)
        return _until_end(map(apply, items))

    def _reading_ahead(
        self, items: Iterator[Item], vectorized: Vectorized, apply: Callable[[Item], Item]
    ) -> Iterator[Item]:
        if (first := next(items, None)) is None:
            return
        yield (result := apply(first))
        count = min(_READ_AHEAD_COUNT, _READ_AHEAD_BYTES // (1 + _bytes_in(first) + _bytes_in(result)))
        if count < 4:
            yield from map(apply, items)
            return
        # A view that waits in a shuffle buffer would keep its whole group in memory.
        copies = _bytes_in(result) > 1024
        for chunk in chunks(items, count):
            results = rows(self._apply_to_group(chunk, vectorized, apply))
            yield from (_detached(item) for item in results) if copies else results

    def grouped(self, scope: Scope, count: int) -> Iterator[Group]:
        vectorized = self._vectorized(scope)
        if not vectorized:
            return chunks(self.open(scope), count)
        apply = self._function.bound(scope)
        return (self._apply_to_group(group, vectorized, apply) for group in self._source.groups(scope, count))


def _detached(item: Item) -> Item:
    return item if isinstance(item, Failure) else owned(item)


def _mapped(source: Pipeline, function: Function, workers: int) -> Pipeline:
    runner = _Map(source, function, workers)
    return Pipeline(runner.open, source.size, source.pure and function.pure, runner.grouped)


@stage("MapDataset")
def _map(source: Pipeline, captured: list[Value], *, f: FunctionGraph) -> Pipeline:
    return _mapped(source, Function(f, captured), 1)


@stage("ParallelMapDataset")
def _parallel_map(source: Pipeline, captured: list[Value], calls: int, *, f: FunctionGraph) -> Pipeline:
    return _mapped(source, Function(f, captured), parallelism(calls))


@stage("MapAndBatchDataset")
def _map_and_batch(
    source: Pipeline, captured: list[Value], size: int, calls: int, drop_remainder: bool, *, f: FunctionGraph
) -> Pipeline:
    # The default is a call for each element of a batch, which is far more threads than can run.
    workers = min(parallelism(calls), 2 * parallelism(AUTOTUNE))
    return batch(_mapped(source, Function(f, captured), workers), size, drop_remainder)


def _verdicts(source: Pipeline, predicate: Function, scope: Scope) -> Iterator[tuple[Item, bool]]:
    """Each item and whether it passes. Failures do."""
    test = predicate.bound(scope)
    for item in source.open(scope):
        verdict = test(item)
        if isinstance(verdict, Failure):
            yield verdict, True
        elif shape_of(verdict[0]):
            yield invalid("The predicate must return a scalar bool."), True
        else:
            yield item, bool(verdict[0])


@stage("FilterDataset")
def _filter(source: Pipeline, captured: list[Value], *, predicate: FunctionGraph) -> Pipeline:
    function = Function(predicate, captured)

    def open_passing(scope: Scope) -> Iterator[Item]:
        for item, passes in _verdicts(source, function, scope):
            if passes:
                yield item
            elif interruption := scope.interruption():
                yield interruption

    # On endless input, the search for one element too many may never end.
    return Pipeline(open_passing, pure=source.pure and function.pure and source.size != INFINITE_CARDINALITY)


@stage("TakeWhileDataset")
def _take_while(source: Pipeline, captured: list[Value], *, predicate: FunctionGraph) -> Pipeline:
    function = Function(predicate, captured)

    def open_leading(scope: Scope) -> Iterator[Item]:
        return (
            item for item, _ in itertools.takewhile(lambda pair: pair[1], _verdicts(source, function, scope))
        )

    return Pipeline(open_leading, pure=source.pure and function.pure)


@stage("ScanDataset")
def _scan(
    source: Pipeline, initial_state: list[np.ndarray], captured: list[Value], *, f: FunctionGraph
) -> Pipeline:
    function, first = Function(f, captured), owned(initial_state)

    def open_scan(scope: Scope) -> Iterator[Item]:
        step = function.bound(scope)
        state: Element = first
        for item in source.open(scope):
            result = item if isinstance(item, Failure) else step(state + item)
            if not isinstance(result, Failure):
                state, result = result[: len(first)], result[len(first) :]
            yield result

    return Pipeline(lambda scope: _until_end(open_scan(scope)), source.size, source.pure and function.pure)
