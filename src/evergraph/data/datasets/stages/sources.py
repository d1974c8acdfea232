"""Datasets that start from tensors, numbers or Python."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.calling import Function, bound
from evergraph.data.datasets.stages.pipeline import (
    INFINITE_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Trait,
    owned,
    shape_of,
    sliced,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope, Seeds
from evergraph.graph import FunctionGraph
from evergraph.ops.core import require
from evergraph.ops.random.philox import Philox


@stage("TensorDataset")
def _tensors(components: list[np.ndarray]) -> Pipeline:
    element = owned(components)
    held = [part for part in element if isinstance(part, Pipeline)]
    return Pipeline.using(held, lambda scope: iter([element]), 1)


def _datasets_in(array: np.ndarray) -> list[Pipeline]:
    return list(array.flat) if array.size and isinstance(array.flat[0], Pipeline) else []


@stage("TensorSliceDataset")
def _slices(components: list[np.ndarray]) -> Pipeline:
    require(all(map(shape_of, components)), "All components must be at least 1-dimensional")
    sizes = [len(component) for component in components]
    require(len(set(sizes)) == 1, "All components must have the same size in the 0th dimension: {}", sizes)
    arrays = owned(components)
    held = [part for array in arrays for part in _datasets_in(array)]
    return sliced(arrays, Pipeline.using(held, lambda scope: iter(range(sizes[0])), sizes[0]))


@stage("SparseTensorSliceDataset")
def _sparse_slices(indices: np.ndarray, values: np.ndarray, dense_shape: np.ndarray) -> Pipeline:
    indices, values, dense_shape = owned([indices, values, dense_shape])
    if np.any(np.diff(indices[:, 0]) < 0):
        raise errors.UnimplementedError.of("The SparseTensor must be ordered in the batch dimension")
    starts = np.searchsorted(indices[:, 0], np.arange(dense_shape[0] + 1))

    def open_rows(scope: Scope) -> Iterator[Item]:
        for start, end in itertools.pairwise(starts):
            yield indices[start:end, 1:], values[start:end], dense_shape[1:]

    return Pipeline(open_rows, len(starts) - 1)


@stage("RangeDataset")
def _range(start: int, stop: int, step: int) -> Pipeline:
    require(step != 0, "step must be a non-zero integer.")
    size = max(0, -((start - stop) // step))
    return Pipeline(lambda scope: zip(map(np.int64, range(start, stop, step))), size)


@stage("RandomDataset", traits=Trait.SHUFFLES)
def _random(seed: int, seed2: int) -> Pipeline:
    seeds = Seeds(seed, seed2)

    def open_words(scope: Scope) -> Iterator[Item]:
        return zip(map(np.int64, Philox.from_seeds(*scope.choices.pair(seeds)).iter_words()))

    return Pipeline.using([], open_words, INFINITE_CARDINALITY, seeds=seeds)


@stage("GeneratorDataset")
def _generated(
    for_init: list[np.ndarray],
    for_next: list[np.ndarray],
    for_finalize: list[np.ndarray],
    *,
    init_func: FunctionGraph,
    next_func: FunctionGraph,
    finalize_func: FunctionGraph,
) -> Pipeline:
    functions = (
        Function(init_func, for_init),
        Function(next_func, for_next),
        Function(finalize_func, for_finalize),
    )

    def open_generator(scope: Scope) -> Iterator[Item]:
        start, advance, finish = bound(functions, scope)
        state = start(())
        if isinstance(state, Failure):
            yield state
            return
        try:
            while not isinstance(item := advance(state), errors.OutOfRangeError):
                yield item
        finally:
            finish(state)

    return Pipeline.using(functions, open_generator)
