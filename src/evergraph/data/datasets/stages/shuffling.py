"""Stages that shuffle elements, and that go over them several times."""

from __future__ import annotations

import collections
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from evergraph.data.datasets.stages.pipeline import (
    INFINITE_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Trait,
    on_row_numbers,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope, Seeds
from evergraph.ops.core import Effect, define_op, require
from evergraph.ops.random.philox import Philox

# A shuffle that holds the ends of this many epochs takes in only one element for each that it gives.
_MOST_EPOCHS_HELD = 3


def _epochs(source: Pipeline, scope: Scope, count: int) -> Iterator[Iterator[Item]]:
    """Each pass over `source`, opened when it is asked for."""
    for epoch in itertools.count() if count < 0 else range(count):
        if epoch:
            scope.check_cancelled()
        yield source.open(scope.in_turn(epoch))
    if source.traits & Trait.SHUFFLES:
        # TensorFlow opens one more than it reads, and that uses up an epoch's seeds.
        source.open(scope.in_turn(count))


def _repeated_size(size: int, count: int) -> int:
    if size == 0 or count == 0:
        return 0
    return INFINITE_CARDINALITY if count < 0 else size if size < 0 else size * count


def _until_an_empty_epoch(epochs: Iterator[Iterator[Item]]) -> Iterator[Item]:
    for items in epochs:
        if (first := next(items, None)) is None:
            return
        yield first
        yield from items


@stage("RepeatDataset")
@on_row_numbers
def _repeat(source: Pipeline, count: int) -> Pipeline:
    def open_epochs(scope: Scope) -> Iterator[Item]:
        # TensorFlow's default optimizations fuse the two, and that changes the seeded order.
        if "shuffle_and_repeat_fusion" in scope.optimizations and (fused := source.seen_in(scope).repeated):
            return fused(count).open(scope)
        if count == 0:
            return iter(())
        epochs = _epochs(source, scope, count)
        epochs = itertools.chain([next(epochs)], epochs)
        return _until_an_empty_epoch(epochs) if count < 0 else itertools.chain.from_iterable(epochs)

    size = _repeated_size(source.size, count)
    return Pipeline.using([source], open_epochs, size, same_as=source if count == 1 else None)


def _shuffled(
    epochs: Iterator[Iterator[Item]], endless: bool, capacity: int, seeds: tuple[int, int]
) -> Iterator[Item]:
    """Draw from a window on the items, within the oldest epoch there. The oldest item fills the hole."""
    words = _words(*seeds)
    ring: list[Item] = []
    ends: collections.deque[int] = collections.deque()
    drawn = seen = 0
    items, is_empty = next(epochs, None), True
    while True:
        while items is not None and seen - drawn < capacity:
            item = next(items, None)
            if item is None:
                ends.append(seen)
                items = None if endless and is_empty else next(epochs, None)
                continue
            is_empty = False
            if isinstance(item, Failure):
                yield item
                continue
            if seen < capacity:
                ring.append(item)
            else:
                ring[seen % capacity] = item
            seen += 1
            if len(ends) >= _MOST_EPOCHS_HELD:
                break
        if drawn == seen:
            return
        while ends and ends[0] == drawn:
            ends.popleft()
        oldest = drawn % capacity
        chosen = (drawn + next(words) % ((ends[0] if ends else seen) - drawn)) % capacity
        item, ring[chosen] = ring[chosen], ring[oldest]
        ring[oldest] = None
        drawn += 1
        yield item


def _words(seed: int, seed2: int) -> Iterator[int]:
    return Philox.from_seeds(seed, seed2).iter_words(blocks_at_once=256)


def _shuffled_epochs(source: Pipeline, buffer_size: int, seeds: Seeds, count: int) -> Pipeline:
    def open_epochs(scope: Scope) -> Iterator[Item]:
        return _shuffled(_epochs(source, scope, count), count < 0, buffer_size, scope.choices.pair(seeds))

    return Pipeline.using([source], open_epochs, _repeated_size(source.size, count), seeds=seeds)


@stage("ShuffleAndRepeatDataset", traits=Trait.SHUFFLES)
@on_row_numbers
def _shuffle_and_repeat(source: Pipeline, buffer_size: int, seed: int, seed2: int, count: int) -> Pipeline:
    require(buffer_size > 0, "buffer_size must be greater than zero.")
    require(count > 0 or count == -1, "count must be greater than zero or equal to -1.")
    return _shuffled_epochs(source, buffer_size, Seeds(seed, seed2), count)


class _EpochSeeds:
    """Two words of one stream for each epoch. It holds no buffer, since `flat_map` makes one per element."""

    def __init__(self, pair: tuple[int, int]) -> None:
        self._start = Philox.from_seeds(*pair)
        self._epochs = itertools.count()

    def next(self) -> tuple[int, int]:
        return self.at(next(self._epochs))

    def at(self, epoch: int) -> tuple[int, int]:
        block, half = divmod(epoch, 2)
        first, second = self._start.skip(block).words(4).reshape(2, 2)[half].tolist()
        return first, second


@stage("ShuffleDataset", traits=Trait.SHUFFLES)
@on_row_numbers
def _shuffle(
    source: Pipeline, buffer_size: int, seed: int, seed2: int, *, reshuffle_each_iteration: bool
) -> Pipeline:
    require(buffer_size > 0, "buffer_size must be greater than zero.")
    seeds = Seeds(seed, seed2)

    def open_epoch(scope: Scope) -> Iterator[Item]:
        pair = scope.choices.pair(seeds)
        if reshuffle_each_iteration:
            pair = scope.state(_EpochSeeds, functools.partial(_EpochSeeds, pair)).next()
        return _shuffled(_epochs(source, scope, 1), False, buffer_size, pair)

    result = Pipeline.using([source], open_epoch, source.size, seeds=seeds)
    if reshuffle_each_iteration:
        result.repeated = functools.partial(_shuffled_epochs, source, buffer_size, seeds)
    return result


class _SeedGenerator:
    """A shuffle's seeds, and the count of its epochs over all iterators."""

    def __init__(self, seeds: Seeds) -> None:
        self.seeds, self.epochs = seeds, itertools.count()


@define_op("AnonymousRandomSeedGenerator", shape=lambda op: [(), ()], gradient=None, effects=Effect.HOLDS)
def _seed_generator(seed: int, seed2: int) -> tuple[_SeedGenerator, Any]:
    return _SeedGenerator(Seeds(seed, seed2)), None


@stage("ShuffleDatasetV2", traits=Trait.SHUFFLES | Trait.RESEEDS)
@on_row_numbers
def _shuffle_across_iterators(source: Pipeline, buffer_size: int, generator: _SeedGenerator) -> Pipeline:
    require(buffer_size > 0, "buffer_size must be greater than zero.")

    def open_epoch(scope: Scope) -> Iterator[Item]:
        pair = _EpochSeeds(scope.choices.pair(generator.seeds)).at(next(generator.epochs))
        return _shuffled(_epochs(source, scope, 1), False, buffer_size, pair)

    return Pipeline.using([source], open_epoch, source.size, seeds=generator.seeds)
