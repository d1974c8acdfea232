"""Stages that read from several datasets."""

from __future__ import annotations

import collections
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.mapping import parallelism
from evergraph.data.datasets.stages.pipeline import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Trait,
    first_failure,
    invalid,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value, require


def _open_all(sources: Sequence[Pipeline], scope: Scope) -> list[Iterator[Item]]:
    return [source.open(scope.cut_short().within(branch)) for branch, source in enumerate(sources)]


@stage("ZipDataset")
def _zip(sources: list[Pipeline]) -> Pipeline:
    def open_together(scope: Scope) -> Iterator[Item]:
        # After a failure TensorFlow leaves the later inputs unread, and so pairs the wrong elements.
        return (first_failure(items) or sum(items, ()) for items in zip(*_open_all(sources, scope)))

    sizes = [source.size for source in sources if source.size != INFINITE_CARDINALITY]
    return Pipeline.using(sources, open_together, min(sizes, default=INFINITE_CARDINALITY))


@stage("ConcatenateDataset")
def _concatenate(first: Pipeline, second: Pipeline) -> Pipeline:
    # Programs join hundreds of datasets in a loop, which nested generators could not follow.
    parts = (*(first.joined or [first]), *(second.joined or [second]))

    def open_in_turn(scope: Scope) -> Iterator[Item]:
        opened = (part.open(scope.within(branch)) for branch, part in enumerate(parts))
        return itertools.chain(next(opened), itertools.chain.from_iterable(opened))

    sizes = first.size, second.size
    unknown = [size for size in (INFINITE_CARDINALITY, UNKNOWN_CARDINALITY) if size in sizes]
    result = Pipeline.using([first, second], open_in_turn, unknown[0] if unknown else sum(sizes))
    result.joined = parts
    return result


class _InnerDatasets:
    """The datasets that a function makes from items."""

    def __init__(self, items: Iterator[Item], function: Function, scope: Scope) -> None:
        self._items, self._apply, self._scope = enumerate(items), function.bound(scope), scope
        self.calls = 0

    def open_next(self, slot: int | None = None) -> Iterator[Item] | Failure | None:
        """None at the end. What the dataset keeps between epochs is under `slot`, or else its position."""
        position, item = next(self._items, (0, None))
        if item is None:
            return None
        self._scope.check_cancelled()
        self.calls += not isinstance(item, Failure)
        if isinstance(result := self._apply(item), Failure):
            return result
        inner: Pipeline = result[0]
        return inner.open(self._scope.called_with(item, position, position if slot is None else slot))


def _with_inner_datasets(
    source: Pipeline,
    function: Function,
    read: Callable[[_InnerDatasets], Iterator[Item]],
    traits: Trait = Trait.NONE,
) -> Pipeline:
    return source.followed_by(
        lambda items, scope: read(_InnerDatasets(items, function, scope)), function, traits=traits
    )


def _as_items(opened: Iterator[Item] | Failure) -> Iterator[Item]:
    return iter([opened]) if isinstance(opened, Failure) else opened


@stage("FlatMapDataset")
def _flat_map(source: Pipeline, captured: list[Value], *, f: FunctionGraph) -> Pipeline:
    def flat(inner: _InnerDatasets) -> Iterator[Item]:
        while (opened := inner.open_next(inner.calls)) is not None:
            yield from _as_items(opened)

    return _with_inner_datasets(source, Function(f, captured), flat)


def _interleaved(inner: _InnerDatasets, cycle: int, block: int) -> Iterator[Item]:
    """A dataset is opened when its turn comes. Failures take no place in a block."""
    turns: collections.deque[tuple[int, Iterator[Item] | Failure | None]]
    turns = collections.deque((slot, None) for slot in range(cycle))
    while turns:
        slot, items = turns.popleft()
        while items is None and isinstance(items := inner.open_next(slot), Failure):
            yield items
            items = None
        if items is None:
            continue
        count = 0
        for item in _as_items(items):
            yield item
            count += not isinstance(item, Failure)
            if count == block:
                break
        turns.append((slot, items if count == block else None))


def _interleaved_in_parallel(
    inner: _InnerDatasets, cycle: int, block: int, spare_threads: int | None = None
) -> Iterator[Item]:
    """The strict order of TensorFlow's threads, in which a failure counts as an element.

    The older kernel has `spare_threads` beyond its cycle, and gives each dataset to the longest idle. There,
    a block that the last datasets leave unfinished is finished by the next in turn.
    """
    threads = 0 if spare_threads is None else cycle + spare_threads
    idle: collections.deque[int | None] = collections.deque(range(threads) if threads else [None] * cycle)
    turns: collections.deque[tuple[int | None, Iterator[Item]]] = collections.deque()

    def add_next() -> bool:
        slot = idle.popleft()
        if (opened := inner.open_next(slot)) is not None:
            turns.append((slot, _as_items(opened)))
        return opened is not None

    all(add_next() for _ in range(cycle))
    count = 0
    while turns:
        slot, items = turns.popleft()
        for item in itertools.islice(items, block - count):
            count += 1
            yield item
        if count == block:
            turns.append((slot, items))
        else:
            idle.append(slot)
        if count == block or add_next() or not threads:
            count = 0


def _interleaving(
    source: Pipeline, function: Function, cycle: int, block: int, read: Callable[..., Iterator[Item]]
) -> Pipeline:
    require(cycle > 0 or cycle == AUTOTUNE, "cycle_length must be > 0")
    require(block > 0, "block_length must be > 0")
    traits = Trait.CORES if cycle == AUTOTUNE else Trait.NONE
    return _with_inner_datasets(
        source, function, lambda inner: read(inner, parallelism(cycle), block), traits
    )


@stage("InterleaveDataset")
def _interleave(
    source: Pipeline, captured: list[Value], cycle: int, block: int, *, f: FunctionGraph
) -> Pipeline:
    return _interleaving(source, Function(f, captured), cycle, block, _interleaved)


@stage("ParallelInterleaveDatasetV2")
def _parallel_interleave(
    source: Pipeline, captured: list[Value], cycle: int, block: int, calls: int, *, f: FunctionGraph
) -> Pipeline:
    parallelism(calls)
    return _interleaving(source, Function(f, captured), cycle, block, _interleaved_in_parallel)


@stage("ParallelInterleaveDataset")
def _experimental_interleave(
    source: Pipeline,
    captured: list[Value],
    cycle: int,
    block: int,
    sloppy: bool,
    buffer_output_elements: int,
    prefetch_input_elements: int,
    *,
    f: FunctionGraph,
) -> Pipeline:
    """The strict order is also one of those that `sloppy` allows."""
    require(buffer_output_elements > 0, "`buffer_output_elements` must be > 0")
    read = functools.partial(_interleaved_in_parallel, spare_threads=max(0, prefetch_input_elements))
    return _interleaving(source, Function(f, captured), cycle, block, read)


# A dataset with a weight of zero is never used up.
@stage("DirectedInterleaveDataset", traits=Trait.SEARCHES)
def _directed_interleave(selector: Pipeline, sources: list[Pipeline]) -> Pipeline:
    def chosen(opened: list[Iterator[Item]], scope: Scope) -> Iterator[Item]:
        choices, active = opened.pop(), dict(enumerate(opened))
        for choice in choices:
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
                scope.check_cancelled()

    inputs = [*sources, selector]
    return Pipeline.using([selector, *sources], lambda scope: chosen(_open_all(inputs, scope), scope))
