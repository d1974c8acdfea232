"""Making elements in a background thread, a bounded number ahead."""

from __future__ import annotations

import atexit
import collections
import os
import threading
import time
import weakref
from collections.abc import Iterator

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import AUTOTUNE, Item, Pipeline, Trait, stage
from evergraph.data.datasets.stages.scope import Pass, Scope
from evergraph.ops.core import require

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 2.0
_AUTOTUNED_CAPACITY = 4


class _Producer(threading.Thread):
    """Fills a buffer until the input ends, the pass closes or `stop` is called."""

    def __init__(self, items: Iterator[Item], store: Pass, capacity: int) -> None:
        super().__init__(name="evergraph-prefetch", daemon=True)
        self.store = store
        self.buffer: collections.deque[Item] = collections.deque()
        self.changed = threading.Condition()
        self.is_awaited = self.finished = False
        self.error: BaseException | None = None
        self._items = items
        self._capacity = capacity
        self._wanted = True
        self._process = os.getpid()

    def stop(self) -> None:
        # In a forked child, the lock may be held for ever.
        if os.getpid() == self._process:
            with self.changed:
                self._wanted = False
                self.changed.notify_all()

    def _put(self, item: Item) -> bool:
        """Hand over an item and wait for room. False if no more are wanted."""
        with self.changed:
            self.buffer.append(item)
            self.is_awaited = False
            self.changed.notify_all()
            while self._wanted:
                self.store.check_cancelled()
                if len(self.buffer) < self._capacity or self.is_awaited:
                    return True
                self.changed.wait(_POLL_SECONDS)
        return False

    def run(self) -> None:
        try:
            all(map(self._put, self._items))
        except BaseException as error:
            kind = type(error) if isinstance(error, errors.OpError) else errors.InternalError
            self.error = kind.of(f"The prefetching thread failed: {type(error).__name__}: {error}")
        finally:
            del self._items
            with self.changed:
                self.finished = True
                self.changed.notify_all()


class Prefetched:
    """Items that a thread makes, up to `capacity` before they are asked for. Dropping this stops the thread.

    It is not a generator, so that a timeout or Ctrl-C during a wait leaves it usable.
    """

    def __init__(self, items: Iterator[Item], store: Pass, capacity: int) -> None:
        self._producer = _Producer(items, store, capacity)
        self.taken = 0
        weakref.finalize(self, self._producer.stop)

    def __iter__(self) -> Prefetched:
        return self

    def __next__(self) -> Item:
        producer = self._producer
        if producer.ident is None:
            self._start()
        with producer.changed:
            while not producer.buffer:
                producer.store.check_cancelled()
                if producer.finished:
                    raise producer.error or StopIteration
                producer.is_awaited = True
                producer.changed.notify_all()
                producer.changed.wait(_POLL_SECONDS)
            producer.changed.notify_all()
            self.taken += 1
            return producer.buffer.popleft()

    def _start(self) -> None:
        # Ctrl-C can leave it unknown whether the thread has started, and that counts as a lost item.
        self.taken += 1
        self._producer.start()
        self.taken -= 1


@atexit.register
def _end_threads() -> None:
    """A daemon thread that is inside a torch kernel when the interpreter ends aborts the process."""
    producers = [thread for thread in threading.enumerate() if isinstance(thread, _Producer)]
    for producer in producers:
        producer.store.close()
        producer.stop()
    deadline = time.monotonic() + _EXIT_SECONDS
    for producer in producers:
        producer.join(max(0.0, deadline - time.monotonic()))


@stage("PrefetchDataset", traits=Trait.PROCESS)
def _prefetch(source: Pipeline, buffer_size: int) -> Pipeline:
    require(buffer_size >= AUTOTUNE, "buffer_size must be >= 0 or set buffer_size to be -1 for auto-tuning")
    capacity = _AUTOTUNED_CAPACITY if buffer_size == AUTOTUNE else buffer_size

    def open_buffer(scope: Scope) -> Iterator[Item]:
        return Prefetched(source.open(scope._replace(fence=None)), scope.store, capacity)

    return Pipeline.using([source], open_buffer, source.size) if capacity else source.unchanged()
