"""Stages that read from several datasets."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterator

from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.mapping import parallelism
from evergraph.data.datasets.stages.pipeline import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Scope,
    first_failure,
    invalid,
    stage,
)
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value, require


@stage("ZipDataset")
def _zip(sources: list[Pipeline]) -> Pipeline:
    def open_together(scope: Scope) -> Iterator[Item]:
        for items in zip(*[source.open(scope) for source in sources]):
            yield first_failure(items) or sum(items, ())

    sizes = [source.size for source in sources if source.size != INFINITE_CARDINALITY]
    return Pipeline(open_together, min(sizes, default=INFINITE_CARDINALITY), all(s.pure for s in sources))


@stage("ConcatenateDataset")
def _concatenate(first: Pipeline, second: Pipeline) -> Pipeline:
    def open_in_turn(scope: Scope) -> Iterator[Item]:
        yield from first.open(scope)
        yield from second.open(scope)

    sizes = first.size, second.size
    unknown = [size for size in (INFINITE_CARDINALITY, UNKNOWN_CARDINALITY) if size in sizes]
    return Pipeline(open_in_turn, unknown[0] if unknown else sum(sizes), first.pure and second.pure)


def _inner_datasets(source: Pipeline, function: Function, scope: Scope) -> Iterator[Iterator[Item]]:
    for result in map(function.bound(scope), source.open(scope)):
        if interruption := scope.interruption():
            yield iter([interruption])
        yield iter([result]) if isinstance(result, Failure) else result[0].open(scope)


@stage("FlatMapDataset")
def _flat_map(source: Pipeline, captured: list[Value], *, f: FunctionGraph) -> Pipeline:
    function = Function(f, captured)

    def open_flat(scope: Scope) -> Iterator[Item]:
        return itertools.chain.from_iterable(_inner_datasets(source, function, scope))

    return Pipeline(open_flat, pure=_is_pure(source, function))


def _is_pure(source: Pipeline, function: Function) -> bool:
    captured = [value for value in function.captured if isinstance(value, Pipeline)]
    return function.pure and all(pipeline.pure for pipeline in (source, *captured))


def _interleaved(inner: Iterator[Iterator[Item]], cycle: int, block: int, carries: bool) -> Iterator[Item]:
    """With `carries`, a block that the last datasets leave unfinished is finished by the next in turn."""
    turns = collections.deque(itertools.islice(inner, cycle))
    count = 0
    while turns:
        items = turns.popleft()
        for item in itertools.islice(items, block - count):
            count += 1
            yield item
        successor = items if count == block else next(inner, None)
        if successor is not None:
            turns.append(successor)
        if successor is not None or not carries:
            count = 0


def _interleaving(source: Pipeline, function: Function, cycle: int, block: int, carries: bool) -> Pipeline:
    require(cycle > 0 or cycle == AUTOTUNE, "cycle_length must be > 0")
    require(block > 0, "block_length must be > 0")

    def open_cycle(scope: Scope) -> Iterator[Item]:
        return _interleaved(_inner_datasets(source, function, scope), parallelism(cycle), block, carries)

    return Pipeline(open_cycle, pure=_is_pure(source, function))


@stage("InterleaveDataset", "ParallelInterleaveDatasetV2")
def _interleave(
    source: Pipeline, captured: list[Value], cycle: int, block: int, *hints: int, f: FunctionGraph
) -> Pipeline:
    return _interleaving(source, Function(f, captured), cycle, block, carries=False)


@stage("ParallelInterleaveDataset")
def _experimental_interleave(
    source: Pipeline, captured: list[Value], cycle: int, block: int, *hints: int, f: FunctionGraph
) -> Pipeline:
    """The strict order is also one of those that `sloppy` allows."""
    return _interleaving(source, Function(f, captured), cycle, block, carries=True)


@stage("DirectedInterleaveDataset")
def _directed_interleave(selector: Pipeline, sources: list[Pipeline]) -> Pipeline:
    def open_chosen(scope: Scope) -> Iterator[Item]:
        active = {number: source.open(scope) for number, source in enumerate(sources)}
        for choice in selector.open(scope):
            if isinstance(choice, Failure):
                yield choice
            elif not 0 <= (number := int(choice[0])) < len(sources):
                yield invalid(f"Selector index out of range: {number} >= {len(sources)}")
            elif number in active and (item := next(active[number], None)) is not None:
                yield item
            else:
                active.pop(number, None)
                if not active:
                    return
                if interruption := scope.interruption():
                    yield interruption

    # A dataset with a weight of zero is never used up, so the search for one element too many may not end.
    return Pipeline(open_chosen, pure=False)
