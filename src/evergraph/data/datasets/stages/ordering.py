"""Stages that choose and order elements without looking into them."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from evergraph.data.datasets.stages.pipeline import (
    INFINITE_CARDINALITY,
    INTERRUPTIONS,
    UNKNOWN_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Scope,
    sliced,
    stage,
)
from evergraph.ops.core import require
from evergraph.ops.random.philox import Philox


def _on_row_numbers(kernel: Callable[..., Pipeline]) -> Callable[..., Pipeline]:
    """For slices of arrays, order the row numbers and leave the rows where they are."""

    @functools.wraps(kernel)
    def reorder(source: Pipeline, *arguments: Any, **attrs: Any) -> Pipeline:
        if source.table is None:
            return kernel(source, *arguments, **attrs)
        columns, order = source.table
        return sliced(columns, kernel(order, *arguments, **attrs))

    return reorder


def _epochs(open_epoch: Callable[[], Iterator[Item]], count: int) -> Iterator[Item]:
    for _ in itertools.count() if count < 0 else range(count):
        items = open_epoch()
        first = next(items, None)
        if first is None:
            return
        yield first
        yield from items


def _repeated_size(size: int, count: int) -> int:
    if size == 0 or count == 0:
        return 0
    return INFINITE_CARDINALITY if count < 0 else size if size < 0 else size * count


@stage("RepeatDataset")
@_on_row_numbers
def _repeat(source: Pipeline, count: int) -> Pipeline:
    def open_epochs(scope: Scope) -> Iterator[Item]:
        # TensorFlow's default optimizations fuse the two, and that changes the seeded order.
        if source.repeated and scope.fuses_shuffles:
            return source.repeated(count).open(scope)
        return _epochs(lambda: source.open(scope), count)

    return Pipeline(open_epochs, _repeated_size(source.size, count), source.pure)


def _shuffled(items: Iterator[Item], capacity: int, words: Iterator[int]) -> Iterator[Item]:
    """Draw from a window on `items`. The oldest one fills the hole, as in TensorFlow's ring buffer."""
    ring: list[Item] = []
    drawn = seen = 0
    for item in itertools.chain(items, itertools.repeat(None)):
        if isinstance(item, Failure):
            yield item
            continue
        if item is not None:
            seen += 1
            if seen > capacity:
                ring[(seen - 1) % capacity] = item
            else:
                ring.append(item)
                if seen < capacity:
                    continue
        elif drawn == seen:
            return
        oldest, chosen = drawn % capacity, (drawn + next(words) % (seen - drawn)) % capacity
        item, ring[chosen] = ring[chosen], ring[oldest]
        ring[oldest] = None
        drawn += 1
        yield item


def _words(seed: int, seed2: int) -> Iterator[int]:
    return Philox.from_seeds(seed, seed2).iter_words(blocks_at_once=256)


@stage("ShuffleAndRepeatDataset")
@_on_row_numbers
def _shuffle_and_repeat(source: Pipeline, buffer_size: int, seed: int, seed2: int, count: int) -> Pipeline:
    require(buffer_size > 0, "buffer_size must be greater than zero.")

    def open_epochs(scope: Scope) -> Iterator[Item]:
        words = _words(*scope.seeds(seed, seed2))
        return _epochs(lambda: _shuffled(source.open(scope), buffer_size, words), count)

    return Pipeline(open_epochs, _repeated_size(source.size, count), source.pure)


@stage("ShuffleDataset")
@_on_row_numbers
def _shuffle(
    source: Pipeline, buffer_size: int, seed: int, seed2: int, *, reshuffle_each_iteration: bool
) -> Pipeline:
    require(buffer_size > 0, "buffer_size must be greater than zero.")

    def epoch_seeds(scope: Scope) -> Iterator[tuple[int, int]]:
        seeds = scope.seeds(seed, seed2)
        words = _words(*seeds)
        return zip(words, words) if reshuffle_each_iteration else itertools.repeat(seeds)

    def open_epoch(scope: Scope) -> Iterator[Item]:
        seeds = next(scope.state(epoch_seeds, lambda: epoch_seeds(scope)))
        return _shuffled(source.open(scope), buffer_size, _words(*seeds))

    fused = functools.partial(_shuffle_and_repeat, source, buffer_size, seed, seed2)
    return Pipeline(
        open_epoch, source.size, source.pure, repeated=fused if reshuffle_each_iteration else None
    )


def _picked(items: Iterator[Item], wanted: Iterator[bool]) -> Iterator[Item]:
    """The elements for which `wanted` is true, until it ends. Failures pass, and do not count."""
    for keep in wanted:
        while isinstance(item := next(items, None), Failure):
            yield item
        if item is None:
            return
        if keep:
            yield item


def _picking(source: Pipeline, wanted: Callable[[], Iterator[bool]], size: int) -> Pipeline:
    return Pipeline(lambda scope: _picked(source.open(scope), wanted()), size, source.pure)


@stage("TakeDataset")
@_on_row_numbers
def _take(source: Pipeline, count: int) -> Pipeline:
    if count < 0:
        return _picking(source, lambda: itertools.repeat(True), source.size)
    size = count if source.size == INFINITE_CARDINALITY else min(source.size, count)
    return _picking(source, lambda: itertools.repeat(True, count), size)


@stage("SkipDataset")
@_on_row_numbers
def _skip(source: Pipeline, count: int) -> Pipeline:
    if count < 0:
        return Pipeline(lambda scope: iter(()), 0)
    size = source.size if source.size < 0 else max(0, source.size - count)
    return _picking(source, lambda: (position >= count for position in itertools.count()), size)


@stage("ShardDataset")
@_on_row_numbers
def _shard(source: Pipeline, num_shards: int, index: int) -> Pipeline:
    require(
        num_shards > 0, "Number of shards must be greater than zero (currently num_shards = {}).", num_shards
    )
    require(
        0 <= index < num_shards,
        "Index must be between 0 and {} (currently index = {}).",
        num_shards - 1,
        index,
    )
    size = source.size if source.size < 0 else len(range(index, source.size, num_shards))
    return _picking(source, lambda: (position % num_shards == index for position in itertools.count()), size)


@stage("IgnoreErrorsDataset")
def _ignore_errors(source: Pipeline) -> Pipeline:
    def open_good(scope: Scope) -> Iterator[Item]:
        for item in source.open(scope):
            if not isinstance(item, Failure) or isinstance(item, INTERRUPTIONS):
                yield item
            elif interruption := scope.interruption():
                yield interruption

    return Pipeline(open_good, UNKNOWN_CARDINALITY, source.pure and source.size != INFINITE_CARDINALITY)


@stage("OptimizeDataset")
def _optimize(source: Pipeline, optimizations: np.ndarray) -> Pipeline:
    """Only one of TensorFlow's optimizations changes the elements' order, so only that one is read."""
    fuses = b"shuffle_and_repeat_fusion" in optimizations.tolist()

    def open_optimized(scope: Scope) -> Iterator[Item]:
        scope.fuses_shuffles = fuses
        return source.open(scope)

    return Pipeline(open_optimized, source.size, source.pure)


@stage("ModelDataset")
def _model(source: Pipeline) -> Pipeline:
    """TensorFlow tunes its thread counts here, which has no bearing on the elements."""
    return source
