"""Stages that join consecutive elements, and take them apart again."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Item,
    Pipeline,
    Scope,
    attempt,
    first_failure,
    invalid,
    owned,
    shape_of,
    stacked,
    stage,
)
from evergraph.graph import DType
from evergraph.ops.core import require

Join = Callable[[Sequence[Element]], Element]


def _joined(items: Iterator[Item], size: int, drop_remainder: bool, join: Join) -> Iterator[Item]:
    elements: list[Element] = []
    for item in items:
        if isinstance(item, Failure):
            # As in TensorFlow, a bad element takes its batch with it. A timeout loses nothing.
            elements = elements if isinstance(item, errors.DeadlineExceededError) else []
            yield item
            continue
        elements.append(item)
        if len(elements) == size:
            batch, elements = attempt(join, elements), []
            yield batch
    if elements and not drop_remainder:
        yield attempt(join, elements)


def _batches(source: Pipeline, size: int, drop_remainder: bool, join: Join) -> Pipeline:
    require(size > 0, "Batch size must be greater than zero.")
    count = (
        source.size if source.size < 0 else source.size // size if drop_remainder else -(-source.size // size)
    )
    return Pipeline(lambda scope: _joined(source.open(scope), size, drop_remainder, join), count, source.pure)


@stage("BatchDatasetV2")
def batch(source: Pipeline, batch_size: int, drop_remainder: bool) -> Pipeline:
    def open_groups(scope: Scope) -> Iterator[Item]:
        for group in source.groups(scope, batch_size):
            listed = isinstance(group, list)
            if listed and (failure := first_failure(group)):
                yield failure
            elif not drop_remainder or len(group if listed else group[0]) == batch_size:
                yield attempt(stacked, group) if listed else group

    result = _batches(source, batch_size, drop_remainder, stacked)
    if source.grouped:
        result.open = open_groups
    return result


def _padded(values: Sequence[Any], wanted: list[int], padding: Any, dtype: DType) -> np.ndarray:
    shapes = [shape_of(value) for value in values]
    for shape in shapes:
        message = "All elements in a batch must have the same rank as the padded shape: expected {}, got {}"
        require(len(shape) == len(wanted), message, len(wanted), len(shape))
    largest = [max(sizes) for sizes in zip(*shapes)]
    if any(0 <= size < found for size, found in zip(wanted, largest)):
        raise errors.DataLossError.of(
            f"Attempted to pad to a smaller size than the input element: {wanted} cannot hold {largest}."
        )
    sizes = [found if size < 0 else size for size, found in zip(wanted, largest)]
    result = np.empty((len(values), *sizes), dtype.numpy)
    result.fill(padding)
    for row, (value, shape) in enumerate(zip(values, shapes)):
        corner: tuple[Any, ...] = (row, *map(slice, shape))
        result[corner] = value
    return result


@stage("PaddedBatchDatasetV2")
def _padded_batch(
    source: Pipeline,
    batch_size: int,
    padded_shapes: list[np.ndarray],
    padding_values: list[np.ndarray],
    drop_remainder: bool,
    *,
    Toutput_types: list[DType],
) -> Pipeline:
    require(not any(map(shape_of, padding_values)), "All padding values must be scalars")
    shapes, paddings = [shape.tolist() for shape in padded_shapes], owned(padding_values)

    def join(elements: Sequence[Element]) -> Element:
        return tuple(map(_padded, zip(*elements), shapes, paddings, Toutput_types))

    return _batches(source, batch_size, drop_remainder, join)


@stage("DenseToSparseBatchDataset")
def _sparse_batch(source: Pipeline, batch_size: int, row_shape: np.ndarray) -> Pipeline:
    wanted = row_shape.tolist()
    require(min(wanted, default=0) >= -1, "Dimension {} must be >= -1", min(wanted, default=0))

    def join(elements: Sequence[Element]) -> Element:
        values = [np.asarray(value) for (value,) in elements]
        for value in values:
            message = "Input element had shape {} that is incompatible with the row shape {}"
            require(value.ndim == len(wanted), message, list(value.shape), wanted)
            if any(0 <= size < found for size, found in zip(wanted, value.shape)):
                raise errors.DataLossError.of(
                    f"Input element had shape {list(value.shape)} that is larger than the row shape {wanted}"
                )
        places = [
            np.insert(np.argwhere(np.ones(v.shape, bool)), 0, row, axis=1) for row, v in enumerate(values)
        ]
        largest = np.max([value.shape for value in values], axis=0)
        shape = np.array([len(values), *np.where(np.less(wanted, 0), largest, wanted)], np.int64)
        parts = [np.concatenate(places), np.concatenate([value.ravel() for value in values]), shape]
        return (np.fromiter(parts, object, 3),)

    return _batches(source, batch_size, False, join)


@stage("UnbatchDataset")
def _unbatch(source: Pipeline) -> Pipeline:
    def open_rows(scope: Scope) -> Iterator[Item]:
        for item in source.open(scope):
            if isinstance(item, Failure):
                yield item
            elif not all(map(shape_of, item)):
                yield invalid("Input element must have a non-scalar value in each component.")
            elif len(sizes := set(map(len, item))) > 1:
                yield invalid(
                    f"Input element must have the same batch size in each component: {sorted(sizes)}"
                )
            else:
                yield from zip(*item)

    return Pipeline(open_rows, pure=source.pure)


def _windows(
    source: Pipeline, size: int, shift: int, stride: int, drop_remainder: bool, join: Join
) -> Pipeline:
    for name, value in ("size", size), ("shift", shift), ("stride", stride):
        require(value > 0, "Window {} must be greater than zero.", name)
    span = (size - 1) * stride + 1

    def open_windows(scope: Scope) -> Iterator[Item]:
        held: collections.deque[Element] = collections.deque()
        to_skip = 0

        def advance() -> Item:
            window = list(held)[::stride]
            for _ in range(min(shift, len(held))):
                held.popleft()
            return attempt(join, window)

        for item in source.open(scope):
            if isinstance(item, Failure):
                yield item
            elif to_skip:
                to_skip -= 1
            else:
                held.append(item)
                if len(held) == span:
                    to_skip = max(0, shift - span)
                    yield advance()
        while held and not drop_remainder:
            yield advance()

    starts = source.size - (span - 1 if drop_remainder else 0)
    return Pipeline(
        open_windows, source.size if source.size < 0 else len(range(0, starts, shift)), source.pure
    )


def listed(elements: Sequence[Element]) -> Pipeline:
    return Pipeline(lambda scope: iter(elements), len(elements))


@stage("WindowDataset")
def _window(source: Pipeline, size: int, shift: int, stride: int, drop_remainder: bool) -> Pipeline:
    def join(elements: Sequence[Element]) -> Element:
        return tuple(listed(list(zip(values))) for values in zip(*elements))

    return _windows(source, size, shift, stride, drop_remainder, join)


@stage("SlidingWindowDataset")
def _sliding_window(source: Pipeline, size: int, shift: int, stride: int) -> Pipeline:
    return _windows(source, size, shift, stride, True, stacked)
