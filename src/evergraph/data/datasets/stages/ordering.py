"""Stages that choose elements without looking into them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from evergraph.data.datasets.stages.pipeline import (
    INFINITE_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Trait,
    on_row_numbers,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.ops.core import require


def _picked(items: Iterator[Item], wanted: Iterator[bool]) -> Iterator[Item]:
    """The elements for which `wanted` is true, until it ends. Failures pass, and do not count."""
    for keep in wanted:
        while isinstance(item := next(items, None), Failure):
            yield item
        if item is None:
            return
        if keep:
            yield item


def _nothing(source: Pipeline) -> Pipeline:
    return Pipeline.using([source], lambda scope: iter(()), 0)


@stage("TakeDataset")
@on_row_numbers
def _take(source: Pipeline, count: int) -> Pipeline:
    if count <= 0:
        return source.unchanged() if count else _nothing(source)

    def open_first(scope: Scope) -> Iterator[Item]:
        return _picked(source.open(scope.cut_short()), itertools.repeat(True, count))

    size = count if source.size == INFINITE_CARDINALITY else min(source.size, count)
    return Pipeline.using([source], open_first, size)


@stage("SkipDataset")
@on_row_numbers
def _skip(source: Pipeline, count: int) -> Pipeline:
    if count <= 0:
        return _nothing(source) if count else source.unchanged()

    def open_rest(scope: Scope) -> Iterator[Item]:
        return _picked(source.open(scope), (position >= count for position in itertools.count()))

    return Pipeline.using(
        [source], open_rest, source.size if source.size < 0 else max(0, source.size - count)
    )


@stage("ShardDataset")
@on_row_numbers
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
    is_unseeded = any(seeds.are_drawn for seeds in source.seeds) or source.traits & Trait.UNSEEDED
    by_chance = num_shards > 1 and is_unseeded

    def open_shard(scope: Scope) -> Iterator[Item]:
        if by_chance and scope.shared_choices:
            scope = scope._replace(choices=scope.shared_choices)
        return _picked(source.open(scope), (position % num_shards == index for position in itertools.count()))

    size = source.size if source.size < 0 else len(range(index, source.size, num_shards))
    return Pipeline.using([source], open_shard, size, Trait.RANDOM_SHARDS if by_chance else Trait.NONE)


@stage("IgnoreErrorsDataset")
def _ignore_errors(source: Pipeline) -> Pipeline:
    def good(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Failure):
                scope.check_cancelled()
            else:
                yield item

    return source.followed_by(good, traits=source.search())


@stage("OptimizeDataset")
def _optimize(source: Pipeline, optimizations: np.ndarray) -> Pipeline:
    names = frozenset(name.decode() for name in optimizations.flat)
    return Pipeline.using(
        [source], lambda scope: source.open(scope._replace(optimizations=names)), source.size
    )


@stage("ModelDataset")
def _model(source: Pipeline) -> Pipeline:
    """TensorFlow tunes its thread counts here, which has no bearing on the elements."""
    return source.unchanged()
