"""Prefetching into a queue, and running the threads that fill queues."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from evergraph import ops
from evergraph.data.queue_runner import QueueRunner, add_queue_runner, start_queue_runners
from evergraph.graph import dtypes, name_scope
from evergraph.ops.queues import FIFOQueue, PaddingFIFOQueue, QueueBase
from evergraph.ops.summaries import scalar
from evergraph.training.coordinator import Coordinator

_RUNNING = threading.Lock()


class NestedQueueRunnerError(Exception):
    """`QueueRunners` was entered while it was running already."""


def summarize_fullness(queue: QueueBase, capacity: int) -> None:
    scalar(f"fraction_of_{capacity}_full", ops.cast(queue.size(), dtypes.float32) / capacity)


def prefetch_queue(
    tensors: Any,
    capacity: int = 8,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """A queue that threads keep filled with values of a list or dictionary of tensors."""
    names = list(tensors) if isinstance(tensors, dict) else None
    values = list(tensors.values() if names else tensors)
    kind = PaddingFIFOQueue if dynamic_pad else FIFOQueue
    with name_scope(name, "prefetch_queue", values):
        queue = kind(
            capacity, [each.dtype for each in values], [each.shape for each in values], names, shared_name
        )
        add_queue_runner(QueueRunner(queue, [queue.enqueue(tensors)] * num_threads))
        summarize_fullness(queue, capacity)
    return queue


@contextlib.contextmanager
def QueueRunners(session: Any) -> Iterator[Coordinator]:
    """Run the graph's queue runners for the length of a block."""
    if not _RUNNING.acquire(blocking=False):
        raise NestedQueueRunnerError("QueueRunners cannot be nested")
    with contextlib.ExitStack() as leaving:
        leaving.callback(_RUNNING.release)
        coordinator = Coordinator()
        leaving.callback(coordinator.join, start_queue_runners(session, coordinator))
        leaving.callback(coordinator.request_stop)
        yield coordinator
