"""Input functions over arrays and data frames in memory."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.data.queue_runner import QueueRunner, add_queue_runner
from evergraph.graph import Tensor, dtypes, name_scope
from evergraph.ops.queues.queue_classes import FIFOQueue, RandomShuffleQueue
from evergraph.ops.summaries import scalar


class _FeedingRunner(QueueRunner):
    """Each of its ops enqueues what an iterator of its own feeds."""

    def __init__(self, queue: Any, feeds: dict[Any, Iterator[dict[Tensor, Any]]]) -> None:
        super().__init__(queue, list(feeds), None, None, (errors.OutOfRangeError, errors.CancelledError))
        self._feeds = feeds

    def _enqueue(self, sess: Any, op: Any) -> None:
        feed = next(self._feeds[op], None)
        if feed is None:
            raise errors.OutOfRangeError.of("All the epochs have been fed.")
        sess.run(op, feed)


def _row_batches(count: int, batch_size: int, epochs: int | None, start: int) -> Iterator[np.ndarray]:
    """Row numbers that go round from `start`; only the very last batch can be short."""
    for first in itertools.count(0, batch_size) if count else ():
        end = first + batch_size if epochs is None else min(first + batch_size, epochs * count)
        if end <= first:
            return
        yield (start + np.arange(first, end)) % count


def _feeds(holders: list[Tensor], arrays: list[Any], batches: Iterator[Any]) -> Iterator[dict[Tensor, Any]]:
    return ({holder: array[rows] for holder, array in zip(holders, arrays)} for rows in batches)


def _queued_batches(
    arrays: Sequence[np.ndarray],
    batch_size: int,
    epochs: int | None,
    shuffle: bool,
    capacity: int,
    threads: int,
) -> list[Tensor]:
    """A batch of each array, through a queue. As in 1.15, every thread feeds all the epochs."""
    count = len(arrays[0])
    columns = [np.arange(count, dtype=np.int64), *arrays]
    types = [dtypes.as_dtype(column.dtype) for column in columns]
    shapes = [column.shape[1:] for column in columns]
    reserve = capacity // 4 if shuffle else 0
    with name_scope("enqueue_input"):
        queue = (
            RandomShuffleQueue(capacity, reserve, types, shapes)
            if shuffle
            else FIFOQueue(capacity, types, shapes)
        )
        feeds = {}
        for _ in range(threads):
            holders = [ops.placeholder(dtype) for dtype in types]
            start = random.Random().randrange(count) if shuffle and count else 0
            batches = _row_batches(count, batch_size, epochs, start)
            feeds[queue.enqueue_many(holders)] = _feeds(holders, columns, batches)
        add_queue_runner(_FeedingRunner(queue, feeds))
        spare = capacity - reserve
        full = ops.cast(ops.maximum(0, queue.size() - reserve), dtypes.float32) * (1.0 / spare)
        scalar(f"queue/{queue.name}fraction_over_{reserve}_of_{spare}_full", full)
    dequeue = queue.dequeue_many if epochs is None else queue.dequeue_up_to
    return list(dequeue(batch_size)[1:])


def _check_shuffle(shuffle: Any) -> None:
    if not isinstance(shuffle, bool):
        raise ValueError(
            f"shuffle must be provided and explicitly set as boolean, usually True to train; got {shuffle!r}."
        )


def _by_key(role: str, arrays: Any) -> dict[Any, np.ndarray]:
    """A dict of arrays, sorted; a lone array has the key None."""
    if isinstance(arrays, np.ndarray):
        return {None: arrays}
    if not isinstance(arrays, dict):
        raise TypeError(f"{role} must be a dict or array; got {type(arrays).__name__}")
    if not arrays:
        raise ValueError(f"{role} cannot be an empty dict.")
    return {key: np.asarray(arrays[key]) for key in sorted(arrays)}


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: Any = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    """An input function for batches of features `x` and labels `y`, each an array or a dict of arrays."""
    _check_shuffle(shuffle)

    def input_fn() -> Any:
        sides = [_by_key("x", x)]
        if y is not None:
            sides.append(_by_key("y", y if isinstance(y, dict) else np.asarray(y)))
            if shared := (sides[0].keys() & sides[1].keys()) - {None}:
                raise ValueError(f"{len(shared)} duplicate keys are found in both x and y: {shared}")
        arrays = [array for side in sides for array in side.values()]
        if len({len(array) for array in arrays}) > 1:
            shapes = [{key: array.shape for key, array in side.items()} for side in sides]
            raise ValueError(f"Length of tensors in x and y is mismatched. Their shapes are {shapes}.")
        tensors = iter(_queued_batches(arrays, batch_size, num_epochs, shuffle, queue_capacity, num_threads))
        batches = [next(tensors) if None in side else dict(zip(side, tensors)) for side in sides]
        return batches[0] if y is None else tuple(batches)

    return input_fn


def _column(series: Any) -> np.ndarray:
    values = np.array(series)
    # Otherwise this fails in a feeding thread, without the column's name.
    if values.dtype == object and series.isna().any():
        raise TypeError(f"The column {series.name!r} has missing values. Replace them first, with fillna.")
    return values


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: Any = None,
    queue_capacity: int | None = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Callable[[], Any]:
    """Like `numpy_input_fn`, for a DataFrame of features and a Series or DataFrame of labels."""
    _check_shuffle(shuffle)
    if not isinstance(target_column, str):
        raise TypeError(f"target_column must be a string type, not {target_column!r}.")
    if not hasattr(x, "columns"):
        raise TypeError(f"x must be a pandas DataFrame; got {type(x).__name__}. Arrays go to numpy_input_fn.")
    features = {name: _column(x[name]) for name in x.columns}
    labels: dict[Any, np.ndarray] = {}
    if y is not None:
        if target_column in features:
            raise ValueError(
                f"Cannot use name {target_column} for target column: x has a column of that name."
            )
        if not np.array_equal(x.index, y.index):
            raise ValueError(f"Index for x and y are mismatched: {x.index} and {y.index}.")
        labels = {None: _column(y)} if y.ndim == 1 else {name: _column(y[name]) for name in y.columns}
    capacity = queue_capacity or len(x) * (4 if shuffle else 1)

    def input_fn() -> Any:
        arrays = [*features.values(), *labels.values()]
        tensors = iter(_queued_batches(arrays, batch_size, num_epochs, shuffle, capacity, num_threads))
        batch = dict(zip(features, tensors))
        if y is None:
            return batch
        return batch, next(tensors) if None in labels else dict(zip(labels, tensors))

    return input_fn
