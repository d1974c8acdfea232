"""Making elements in a background thread, a bounded number ahead."""

from __future__ import annotations

import atexit
import collections
import threading
import time
import weakref
from collections.abc import Iterator

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import AUTOTUNE, Item, Pipeline, Scope, stage
from evergraph.ops.core import require

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 2.0
_AUTOTUNED_CAPACITY = 4


class _Producer(threading.Thread):
    """Fills a buffer until the input ends, the scope closes or `stop` is called."""

    def __init__(self, source: Pipeline, scope: Scope, capacity: int) -> None:
        super().__init__(name="evergraph-prefetch", daemon=True)
        self.scope = scope
        self.buffer: collections.deque[Item] = collections.deque()
        self.changed = threading.Condition()
        self.finished = False
        self._source = source
        self._capacity = capacity
        self._wanted = True

    def stop(self) -> None:
        with self.changed:
            self._wanted = False
            self.changed.notify_all()

    def _put(self, item: Item) -> bool:
        """Hand over an item and wait for room. False if no more are wanted."""
        with self.changed:
            self.buffer.append(item)
            self.changed.notify_all()
            while self._wanted and not self.scope.interruption():
                if len(self.buffer) < self._capacity:
                    return True
                self.changed.wait(_POLL_SECONDS)
        return False

    def run(self) -> None:
        try:
            all(map(self._put, self._source.open(self.scope)))
        except Exception as error:
            kind = type(error) if isinstance(error, errors.OpError) else errors.InternalError
            self._put(kind.of(f"The prefetching thread failed: {type(error).__name__}: {error}"))
        finally:
            with self.changed:
                self.finished = True
                self.changed.notify_all()


class Prefetched:
    """Not a generator, so that Ctrl-C during a wait leaves it usable. Dropping it stops the thread."""

    def __init__(self, producer: _Producer) -> None:
        self._producer = producer
        weakref.finalize(self, producer.stop)

    def __iter__(self) -> Prefetched:
        return self

    def __next__(self) -> Item:
        producer = self._producer
        if producer.ident is None:
            producer.start()
        with producer.changed:
            while not producer.buffer:
                # This comes first: a thread that was stopped has not reached the end of its input.
                if interruption := producer.scope.interruption():
                    return interruption
                if producer.finished:
                    raise StopIteration
                producer.changed.wait(_POLL_SECONDS)
            producer.changed.notify_all()
            return producer.buffer.popleft()


@atexit.register
def _end_threads() -> None:
    """A daemon thread that is inside a torch kernel when the interpreter ends aborts the process."""
    producers = [thread for thread in threading.enumerate() if isinstance(thread, _Producer)]
    for producer in producers:
        producer.scope.close()
        producer.stop()
    deadline = time.monotonic() + _EXIT_SECONDS
    for producer in producers:
        producer.join(max(0.0, deadline - time.monotonic()))


@stage("PrefetchDataset")
def _prefetch(source: Pipeline, buffer_size: int) -> Pipeline:
    require(buffer_size >= AUTOTUNE, "buffer_size must be >= 0 or set buffer_size to be -1 for auto-tuning")
    capacity = _AUTOTUNED_CAPACITY if buffer_size == AUTOTUNE else buffer_size

    def open_buffer(scope: Scope) -> Iterator[Item]:
        return Prefetched(_Producer(source, scope, capacity))

    return Pipeline(open_buffer, source.size, source.pure) if capacity else source
