"""Stages that call a function on each element."""

from __future__ import annotations

import collections
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.batching import as_batches, batch_count
from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.pipeline import (
    AUTOTUNE,
    Element,
    Failure,
    Group,
    Item,
    Pipeline,
    Trait,
    chunks,
    invalid,
    owned,
    rows,
    stage,
)
from evergraph.data.datasets.stages.scope import Fence, Pass, Scope
from evergraph.data.datasets.stages.vectorizing import Vectorized
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value, require

_READ_AHEAD_COUNT = 128
_READ_AHEAD_BYTES = 1 << 21


def parallelism(requested: int) -> int:
    require(requested > 0 or requested == AUTOTUNE, "num_parallel_calls must be greater than zero.")
    if requested != AUTOTUNE:
        return requested
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _until_end(items: Iterator[Item], preserve_cardinality: bool) -> Iterator[Item]:
    """A function ends its dataset by raising OutOfRangeError, as StopIteration in a py_func does."""
    for item in items:
        if isinstance(item, errors.OutOfRangeError):
            if not preserve_cardinality:
                return
            item = invalid(f"Function invocation produced OutOfRangeError: {item.message}")
        yield item


def _oldest(pending: collections.deque[Future[Item]]) -> Item:
    return pending.popleft().result()


def _oldest_finished(store: Pass, pending: collections.deque[Future[Item]]) -> Item:
    """A failure waits for its turn, since it may end the dataset before slower elements have come."""
    while not pending[0].done():
        unfinished = [future for future in pending if not future.done()]
        for future in pending:
            if future.done() and not isinstance(future.result(), Failure):
                store.has_overtaken |= future is not pending[0]
                pending.remove(future)
                return future.result()
        wait(unfinished, return_when=FIRST_COMPLETED)
    return _oldest(pending)


def _in_threads(
    apply: Callable[[int, Item], Item],
    items: Iterator[Item],
    workers: int,
    take: Callable[[collections.deque[Future[Item]]], Item],
) -> Iterator[Item]:
    pool = ThreadPoolExecutor(workers, "evergraph-map")
    pending: collections.deque[Future[Item]] = collections.deque()
    try:
        for position, item in enumerate(items):
            pending.append(pool.submit(apply, position, item))
            if len(pending) > workers:
                yield take(pending)
        while pending:
            yield take(pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _bytes_in(item: Item) -> int:
    parts = () if isinstance(item, Failure) else item
    return sum(len(part) if isinstance(part, bytes) else getattr(part, "nbytes", 0) for part in parts)


def _detached(item: Item) -> Item:
    return item if isinstance(item, Failure) else owned(item)


def _up_to_fence(items: Iterator[Item], count: int, fence: Fence) -> list[Item]:
    chunk = []
    fence.reached = False
    for item in itertools.islice(items, count):
        chunk.append(item)
        if fence.reached:
            break
    return chunk


def _failing_together(apply: Callable[[Item], Item], items: Iterable[Item], count: int) -> Iterator[Item]:
    """Within each run of `count` items, the function is not called after a failure."""
    result = None
    for position, item in enumerate(items):
        result = result if position % count and isinstance(result, Failure) else apply(item)
        yield result


class _Map:
    """A map, run in threads, a group at a time or an element at a time. All give the same items."""

    def __init__(
        self, source: Pipeline, function: Function, workers: int, preserve_cardinality: bool
    ) -> None:
        self._source, self._function = source, function
        self._preserve_cardinality = preserve_cardinality
        # Threads pay off only for ops that spend their time outside the interpreter.
        self._workers = workers if function.facts.releases_gil and not function.traits & Trait.SEEDED else 1

    def pipeline(self) -> Pipeline:
        # Keeping the result would make a cycle, in which an inner dataset's arrays wait for the collector.
        threads = Trait.PROCESS if self._workers > 1 else Trait.NONE
        result = Pipeline.using([self._source, self._function], self._open, self._source.size, threads)
        result.grouped, result.batched = self._groups, self.batched
        return result

    def _vectorized(self, scope: Scope) -> Callable[[Group], Element | None] | None:
        # A group's inputs are all made first, which could change what the function reads.
        changes = Trait.STATE | Trait.CALLS
        traits = self._function.traits
        if self._workers > 1 or traits & changes or (traits & Trait.READS and self._source.traits & changes):
            return None
        return Vectorized.bound(self._function, scope)

    def _one_by_one(self, items: Iterator[Item], scope: Scope, together: int = 1) -> Iterator[Item]:
        function, apply = self._function, self._function.bound(scope)
        if self._workers == 1:
            return _until_end(_failing_together(apply, items, together), self._preserve_cardinality)
        # Only Python code can take long enough for the order to be worth giving up.
        is_sloppy = "make_sloppy" in scope.optimizations and function.traits & Trait.CALLS
        results = _in_threads(
            lambda position, item: apply(item, function.entropy_in(scope, 0, position)),
            items,
            self._workers,
            functools.partial(_oldest_finished, scope.store)
            if is_sloppy and not scope.store.keeps_order
            else _oldest,
        )
        return _until_end(results, self._preserve_cardinality)

    def _open(self, scope: Scope) -> Iterator[Item]:
        hidden = self.pipeline().hides_reading_ahead(scope, Trait.OUTSIDE | Trait.SEEDED | Trait.SEARCHES)
        if not (hidden and (vectorized := self._vectorized(scope))):
            return self._one_by_one(self._source.open(scope), scope)
        fence = Fence()
        return self._reading_ahead(self._source.open(scope._replace(fence=fence)), fence, vectorized, scope)

    def _reading_ahead(
        self, items: Iterator[Item], fence: Fence, vectorized: Callable[[Group], Element | None], scope: Scope
    ) -> Iterator[Item]:
        apply, count, copies = self._function.bound(scope), 1, False
        # One at a time until one succeeds, since a table may still wait for its initializer.
        while chunk := _up_to_fence(items, count, fence):
            *results, last = rows((len(chunk) > 3 and vectorized(chunk)) or list(map(apply, chunk)))
            # A view that waits in a shuffle buffer would keep its whole group in memory.
            yield from map(_detached, results) if copies else results
            if fence.reached:
                scope.stop_reading_ahead()
            yield _detached(last) if copies else last
            if count == 1 and not isinstance(last, Failure):
                size = _bytes_in(chunk[0]) + _bytes_in(last)
                count = max(1, min(_READ_AHEAD_COUNT, _READ_AHEAD_BYTES // (1 + size)))
                copies = count > 3 and _bytes_in(last) > 1024

    def _groups(self, scope: Scope, count: int, fused: bool = False) -> Iterator[Group]:
        together = count if fused else 1
        if not (vectorized := self._vectorized(scope)):
            return chunks(self._one_by_one(self._source.open(scope), scope, together), count)
        apply = self._function.bound(scope)
        return (
            vectorized(group) or list(_failing_together(apply, rows(group), together))
            for group in self._source.groups(scope, count)
        )

    def batched(self, size: int, drop_remainder: bool) -> Pipeline:
        def open_batches(scope: Scope) -> Iterator[Item]:
            return as_batches(self._groups(scope, size, fused=True), size, drop_remainder, fused=True)

        return Pipeline.using(
            [self.pipeline()], open_batches, batch_count(self._source, size, drop_remainder)
        )


@stage("MapDataset")
def _map(
    source: Pipeline, captured: list[Value], *, f: FunctionGraph, preserve_cardinality: bool
) -> Pipeline:
    return _Map(source, Function(f, captured), 1, preserve_cardinality).pipeline()


@stage("ParallelMapDataset")
def _parallel_map(
    source: Pipeline, captured: list[Value], calls: int, *, f: FunctionGraph, preserve_cardinality: bool
) -> Pipeline:
    return _Map(source, Function(f, captured), parallelism(calls), preserve_cardinality).pipeline()


@stage("MapAndBatchDataset")
def _map_and_batch(
    source: Pipeline,
    captured: list[Value],
    size: int,
    calls: int,
    drop_remainder: bool,
    *,
    f: FunctionGraph,
    preserve_cardinality: bool,
) -> Pipeline:
    # The default is a call for each element of a batch, which is far more threads than can run.
    workers = min(parallelism(calls), 2 * parallelism(AUTOTUNE))
    return _Map(source, Function(f, captured), workers, preserve_cardinality).batched(size, drop_remainder)


@stage("ScanDataset")
def _scan(
    source: Pipeline,
    initial_state: list[np.ndarray],
    captured: list[Value],
    *,
    f: FunctionGraph,
    preserve_cardinality: bool,
) -> Pipeline:
    function, first = Function(f, captured), owned(initial_state)

    def scanned(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        step = function.bound(scope)
        state: Element = first
        for item in items:
            result = item if isinstance(item, Failure) else step(state + item)
            if not isinstance(result, Failure):
                state, result = result[: len(first)], result[len(first) :]
            yield result

    return source.followed_by(
        lambda items, scope: _until_end(scanned(items, scope), preserve_cardinality),
        function,
        size=source.size,
    )
