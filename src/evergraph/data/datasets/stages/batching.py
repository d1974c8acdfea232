"""Stages that join consecutive elements, and take them apart again."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Group,
    Item,
    Pipeline,
    Trait,
    attempt,
    first_failure,
    invalid,
    owned,
    rows,
    shape_of,
    stacked,
    stage,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import DType
from evergraph.ops.core import require

Join = Callable[[Sequence[Element]], Element]


def _joined(items: Iterator[Item], size: int, drop_remainder: bool, join: Join) -> Iterator[Item]:
    elements: list[Element] = []
    for item in items:
        if isinstance(item, Failure):
            # As in TensorFlow, a bad element takes its batch with it. The next starts after it.
            elements = []
            yield item
            continue
        elements.append(item)
        if len(elements) == size:
            batch, elements = attempt(join, elements), []
            yield batch
    if elements and not drop_remainder:
        yield attempt(join, elements)


def batch_count(source: Pipeline, size: int, drop_remainder: bool) -> int:
    require(size > 0, "Batch size must be greater than zero.")
    return (
        source.size if source.size < 0 else source.size // size if drop_remainder else -(-source.size // size)
    )


def _batches(source: Pipeline, size: int, drop_remainder: bool, join: Join) -> Pipeline:
    count = batch_count(source, size, drop_remainder)
    return source.followed_by(lambda items, _: _joined(items, size, drop_remainder, join), size=count)


def as_batches(groups: Iterator[Group], size: int, drop_remainder: bool, fused: bool) -> Iterator[Item]:
    """A batch for each group. Where batching is `fused` with a map, a bad element takes its whole group."""
    for group in groups:
        if not isinstance(group, list):
            if not drop_remainder or len(group[0]) == size:
                yield group
        elif (failure := first_failure(group)) and fused:
            yield failure
        elif failure:
            rest = itertools.chain(group, itertools.chain.from_iterable(map(rows, groups)))
            yield from _joined(rest, size, drop_remainder, stacked)
        elif not drop_remainder or len(group) == size:
            yield attempt(stacked, group)


@stage("BatchDatasetV2")
def _batch(source: Pipeline, batch_size: int, drop_remainder: bool) -> Pipeline:
    def open_batches(scope: Scope) -> Iterator[Item]:
        if "map_and_batch_fusion" in scope.optimizations and (fused := source.seen_in(scope).batched):
            return fused(batch_size, drop_remainder).open(scope)
        # Only after a failure do the groups run ahead of the batches.
        if source.table or (source.grouped and source.hides_reading_ahead(scope, Trait.READS | Trait.STATE)):
            return as_batches(source.groups(scope, batch_size), batch_size, drop_remainder, fused=False)
        return _joined(source.open(scope), batch_size, drop_remainder, stacked)

    return Pipeline.using([source], open_batches, batch_count(source, batch_size, drop_remainder))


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
    def split(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        for item in items:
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

    return source.followed_by(split)


def _windows(
    source: Pipeline,
    size: int,
    shift: int,
    stride: int,
    drop_remainder: bool,
    join: Join,
    holds_failures: bool,
) -> Pipeline:
    """With `holds_failures`, a failure takes an element's place, and fails each window that has it."""
    for name, value in ("size", size), ("shift", shift), ("stride", stride):
        require(value > 0, "Window {} must be greater than zero.", name)
    span = (size - 1) * stride + 1

    def windows(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        held: collections.deque[Item] = collections.deque()
        to_skip = 0

        def advance() -> Item:
            window = list(held)[::stride]
            for _ in range(min(shift, len(held))):
                held.popleft()
            return first_failure(window) or attempt(join, window)

        for item in items:
            if isinstance(item, Failure) and not holds_failures:
                yield item
            elif to_skip:
                to_skip -= 1
            else:
                held.append(item)
                if len(held) == span:
                    to_skip = max(0, shift - span)
                    if holds_failures:
                        collections.deque(itertools.islice(items, to_skip), maxlen=0)
                        to_skip = 0
                    yield advance()
        while held and not drop_remainder:
            yield advance()

    starts = source.size - (span - 1 if drop_remainder else 0)
    return source.followed_by(windows, size=source.size if source.size < 0 else len(range(0, starts, shift)))


def listed(elements: Sequence[Element]) -> Pipeline:
    return Pipeline(lambda scope: iter(elements), len(elements))


@stage("WindowDataset")
def _window(source: Pipeline, size: int, shift: int, stride: int, drop_remainder: bool) -> Pipeline:
    def join(elements: Sequence[Element]) -> Element:
        return tuple(listed(list(zip(values))) for values in zip(*elements))

    return _windows(source, size, shift, stride, drop_remainder, join, holds_failures=True)


@stage("SlidingWindowDataset")
def _sliding_window(source: Pipeline, size: int, shift: int, stride: int) -> Pipeline:
    return _windows(source, size, shift, stride, True, stacked, holds_failures=False)
