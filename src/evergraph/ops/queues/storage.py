"""Queues at run time. Whichever thread changes one also serves, in order, the requests that wait on it."""

from __future__ import annotations

import heapq
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, dtypes
from evergraph.ops.core import KernelContext, require
from evergraph.ops.queues.shared import Shared, wait_for
from evergraph.ops.queues.starvation import Feeders
from evergraph.ops.random.seeds import Stream

Element = tuple[Any, ...]


class Request:
    """Elements on their way into a queue, or `count` of them on their way out."""

    def __init__(
        self, queue: Queue, context: KernelContext, elements: Iterable[Element], count: int, up_to: bool
    ) -> None:
        self.elements = deque(elements)
        self.count = count
        self.up_to = up_to
        self._queue = queue
        self._context = context
        self._error: errors.OpError | None = None
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def finish(self, error: errors.OpError | None = None) -> None:
        self._error = error
        self._unfinished.release()

    def wait(self) -> None:
        start = time.monotonic()

        def is_finished(timeout: float) -> bool:
            if not (finished := self._unfinished.acquire(timeout=timeout)) and self.count:
                self._queue.feeders.check(self._queue, start)
            return finished

        try:
            wait_for(is_finished, self._context)
        except BaseException:
            self.withdraw()
            raise
        if self._error is not None:
            raise self._error

    def settle(self, wait: bool) -> Request | None:
        """What a kernel that posts returns: this request, or None after waiting for it."""
        if not wait:
            return self
        self.wait()
        return None

    def withdraw(self) -> None:
        """Give up. What has not gone in stays out, and what was taken goes back."""
        self._queue.withdraw(self)


class Queue(Shared):
    """A first-in, first-out queue. Subclasses change the order through `_push`, `_pop` and `_restore`."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.kind = op.type.removesuffix("V2")
        self.dtypes: list[DType] = list(op.attrs.get("component_types", ()))
        self.shapes: list[Dims] = list(op.attrs.get("shapes", ()))
        self.capacity: float = op.attrs["capacity"] if op.attrs["capacity"] >= 0 else float("inf")
        self._elements: Any = deque()
        self._puts: deque[Request] = deque()
        self._takes: deque[Request] = deque()
        self._closing = False
        self.feeders = Feeders()
        self._lock = threading.Lock()

    def __str__(self) -> str:
        return f"{self.kind} '{self.name}'"

    @property
    def size(self) -> int:
        return len(self._elements)

    @property
    def closed(self) -> bool:
        """Whether nothing more will come. Puts that were waiting when `close` was called still go in."""
        return self._closing and not self._puts

    def put(self, elements: Iterable[Element], context: KernelContext) -> Request:
        request = Request(self, context, elements, 0, False)
        with self._lock:
            if self._closing:
                raise errors.CancelledError.of(f"{self} is closed.")
            self.feeders.note()
            self._puts.append(request)
            self._advance()
        return request

    def take(self, count: int, context: KernelContext, up_to: bool = False) -> deque[Element]:
        request = Request(self, context, (), count, up_to)
        with self._lock:
            self._takes.append(request)
            self._advance()
        request.wait()
        return request.elements

    def take_if_ready(self, context: KernelContext) -> Element | None:
        """The next element, if `take` would give it without waiting."""
        with self._lock:
            if self._takes or not (self.size if self.closed else self._available(1)):
                return None
            element = self._pop()
            self._advance()
        return element

    def close(self, cancel_pending: bool) -> None:
        with self._lock:
            if self._closing and not cancel_pending:
                raise errors.CancelledError.of(f"Queue '{self.name}' is already closed.")
            self._closing = True
            while cancel_pending and self._puts:
                self._puts.popleft().finish(errors.CancelledError.of("Enqueue operation was cancelled"))
            self._advance()

    def withdraw(self, request: Request) -> None:
        with self._lock:
            if request.count:
                self._give_back(request)
            for waiting in self._puts, self._takes:
                if request in waiting:
                    waiting.remove(request)
            self._advance()

    def release(self) -> None:
        with self._lock:
            self._closing = True
            for waiting in self._puts, self._takes:
                while waiting:
                    waiting.popleft().finish(
                        errors.CancelledError.of(
                            f"The operation was cancelled: the session of {self} was closed"
                        )
                    )
            self._elements.clear()

    def _advance(self) -> None:
        self._admit()
        while self._serve():
            self._admit()

    def _admit(self) -> None:
        while self._puts:
            elements = self._puts[0].elements
            while elements and self._has_room(elements[0]):
                self._push(elements.popleft())
            if elements:
                return
            self._puts.popleft().finish()

    def _serve(self) -> bool:
        """Hand the first taker what there is, which lets a batch exceed the capacity. True if that helped."""
        if not self._takes:
            return False
        request = self._takes[0]
        missing = request.count - len(request.elements)
        if self.closed and self.size < missing:
            self._give_back(request)
            if not (request.up_to and self.size):
                counts = f"(requested {request.count}, current size {self.size})"
                message = f"{self} is closed and has insufficient elements {counts}"
                self._takes.popleft().finish(errors.OutOfRangeError.of(message))
                return True
            missing = self.size
        ready = min(missing, self.size) if self.closed else self._available(missing)
        request.elements.extend([self._pop() for _ in range(ready)])
        if ready == missing:
            self._takes.popleft().finish()
            return True
        return ready > 0

    def _has_room(self, element: Element) -> bool:
        return len(self._elements) < self.capacity

    def _give_back(self, request: Request) -> None:
        while request.elements:
            self._restore(request.elements.pop())

    def _available(self, wanted: int) -> int:
        """How many of the wanted elements may leave while the queue is open."""
        return min(wanted, self.size)

    def _push(self, element: Element) -> None:
        self._elements.append(element)

    def _pop(self) -> Element:
        return self._elements.popleft()

    def _restore(self, element: Element) -> None:
        self._elements.appendleft(element)


class ShufflingQueue(Queue):
    """Gives a random element, and while it is open keeps `min_after_dequeue` back to choose from."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._reserve = op.attrs["min_after_dequeue"]
        require(
            0 <= self._reserve < self.capacity,
            "min_after_dequeue {} must be at least 0 and < capacity {}",
            self._reserve,
            self.capacity,
        )
        self._elements = []
        self.seeds = op.attrs["seed"], op.attrs["seed2"]
        self._words = Stream(*self.seeds).reserve(0).iter_words(256)

    def _available(self, wanted: int) -> int:
        return max(min(wanted, self.size - self._reserve), 0)

    def _pop(self) -> Element:
        elements = self._elements
        index = next(self._words) % len(elements)
        elements[index], elements[-1] = elements[-1], elements[index]
        return elements.pop()

    _restore = Queue._push


@dataclass(order=True, slots=True)
class _Ranked:
    """Nothing breaks ties, so equal priorities leave in the order that a binary heap gives, as in 1.15."""

    priority: int
    element: Element = field(compare=False)


class SortingQueue(Queue):
    """Gives the element whose first component, an int64, is lowest."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.dtypes.insert(0, dtypes.int64)
        if self.shapes:
            self.shapes.insert(0, ())
        self._elements = []

    def _available(self, wanted: int) -> int:
        # A batch is sorted only if it leaves in one piece.
        return wanted if self.size >= wanted else 0

    def _push(self, element: Element) -> None:
        heapq.heappush(self._elements, _Ranked(int(element[0]), element))

    def _pop(self) -> Element:
        return heapq.heappop(self._elements).element

    _restore = _push
