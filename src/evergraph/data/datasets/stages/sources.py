"""Datasets that start from tensors, numbers or Python."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.pipeline import (
    INFINITE_CARDINALITY,
    Failure,
    Item,
    Pipeline,
    Scope,
    owned,
    shape_of,
    sliced,
    stage,
)
from evergraph.graph import FunctionGraph
from evergraph.ops.core import require
from evergraph.ops.random.philox import Philox


@stage("TensorDataset")
def _tensors(components: list[np.ndarray]) -> Pipeline:
    element = owned(components)
    return Pipeline(lambda scope: iter([element]), 1)


@stage("TensorSliceDataset")
def _slices(components: list[np.ndarray]) -> Pipeline:
    require(all(map(shape_of, components)), "All components must be at least 1-dimensional")
    sizes = [len(component) for component in components]
    require(len(set(sizes)) == 1, "All components must have the same size in the 0th dimension: {}", sizes)
    return sliced(owned(components), Pipeline(lambda scope: iter(range(sizes[0])), sizes[0]))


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


@stage("RandomDataset")
def _random(seed: int, seed2: int) -> Pipeline:
    def open_words(scope: Scope) -> Iterator[Item]:
        return zip(map(np.int64, Philox.from_seeds(*scope.seeds(seed, seed2)).iter_words()))

    return Pipeline(open_words, INFINITE_CARDINALITY)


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
        start, advance, finish = (function.bound(scope) for function in functions)
        state = start(())
        if isinstance(state, Failure):
            yield state
            return
        try:
            while not isinstance(item := advance(state), errors.OutOfRangeError):
                yield item
        finally:
            finish(state)

    return Pipeline(open_generator, pure=False)
