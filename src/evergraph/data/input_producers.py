"""Queues that a runner fills from a tensor, epoch after epoch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.data.queue_runner import QueueRunner, add_queue_runner
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorLike,
    constant,
    control_dependencies,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.queues import FIFOQueue, QueueBase
from evergraph.ops.summaries import scalar
from evergraph.variables import Variable


def summarize_fullness(name: str, queue: QueueBase, capacity: int, reserve: int | None = None) -> None:
    """Add a summary of how full the queue is, counting only what lies above its `reserve`."""
    size = queue.size() if reserve is None else ops.maximum(0, queue.size() - reserve)
    scalar(name, ops.cast(size, dtypes.float32) * (1.0 / (capacity - (reserve or 0))))


def _local_variable(value: Tensor, name: str, **options: Any) -> Any:
    return Variable(value, name=name, trainable=False, collections=[GraphKeys.LOCAL_VARIABLES], **options)


def match_filenames_once(pattern: TensorLike, name: str | None = None) -> Any:
    """A local variable with the paths that match when it is initialized."""
    with name_scope(name, "matching_filenames", [pattern]) as scope:
        return _local_variable(ops.io.matching_files(pattern), scope, validate_shape=False)


def limit_epochs(tensor: TensorLike, num_epochs: int | None = None, name: str | None = None) -> Any:
    """`tensor` for `num_epochs` runs, and then `OutOfRangeError`. The count is a local variable."""
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be > 0 not {num_epochs}.")
    with name_scope(name, "limit_epochs", [tensor]) as scope:
        epochs = _local_variable(constant(0, dtypes.int64), "epochs")
        with control_dependencies([epochs.count_up_to(num_epochs)]):
            return ops.identity(tensor, name=scope)


def input_producer(
    input_tensor: TensorLike,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """A queue of the rows of `input_tensor`, shuffled anew in each epoch."""
    with name_scope(name, "input_producer", [input_tensor]):
        rows = convert_to_tensor(input_tensor, name="input_tensor")
        shape = rows.shape[1:].merge_with(element_shape)
        if not shape.is_fully_defined():
            raise ValueError(
                f"Either `input_tensor` must have a fully defined shape or `element_shape` must be "
                f"specified. The rows have the shape {shape}."
            )
        rows = limit_epochs(ops.random_shuffle(rows, seed=seed) if shuffle else rows, num_epochs)
        queue = FIFOQueue(capacity, [rows.dtype.base_dtype], [shape], shared_name=shared_name, name=name)
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
        if summary_name is not None:
            summarize_fullness(summary_name, queue, capacity)
        return queue


def string_input_producer(
    string_tensor: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """A queue of strings, mostly file names for a reader."""
    complaint = "string_input_producer requires a non-null input tensor"
    if isinstance(string_tensor, (list, tuple, str, bytes)) and not string_tensor:
        raise ValueError(f"{complaint}. Did the pattern match no files?")
    with name_scope(name, "input_producer", [string_tensor]) as scope:
        strings = convert_to_tensor(string_tensor, dtypes.string)
        with control_dependencies([ops.Assert(ops.greater(ops.size(strings), 0), [complaint])]):
            strings = ops.identity(strings)
        summary = f"fraction_of_{capacity}_full"
        return input_producer(
            strings, [], num_epochs, shuffle, seed, capacity, shared_name, summary, scope, cancel_op
        )


def range_input_producer(
    limit: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """A queue of the integers below `limit`."""
    with name_scope(name, "input_producer", [limit]) as scope:
        summary = f"fraction_of_{capacity}_full"
        return input_producer(
            ops.range(limit), [], num_epochs, shuffle, seed, capacity, shared_name, summary, scope
        )


def slice_input_producer(
    tensor_list: Sequence[TensorLike],
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """One row of each tensor, at the same index, which changes with each run."""
    with name_scope(name, "input_producer", tensor_list):
        tensors = convert_n_to_tensor(list(tensor_list))
        if not tensors:
            raise ValueError("Expected at least one tensor in slice_input_producer().")
        count = ops.shape(tensors[0])[0]
        index = range_input_producer(count, num_epochs, shuffle, seed, capacity, shared_name).dequeue()
        return [ops.gather(tensor, index) for tensor in tensors]
