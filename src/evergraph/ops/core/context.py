"""What a kernel can reach besides its inputs: the state of its session, and the limits of this run."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from evergraph import errors
from evergraph.graph import Operation
from evergraph.ops.core.values import CPU

T = TypeVar("T")


def require(condition: Any, message: str, *values: Any) -> None:
    """Raise InvalidArgumentError unless `condition` holds. The message is formatted only then."""
    if not condition:
        raise errors.InvalidArgumentError.of(message.format(*values) if values else message)


class _Run(threading.local):
    deadline: float | None = None


class Store:
    """One session's variables, queues, tables and random streams."""

    def __init__(self) -> None:
        self.run = _Run()
        self.closed = False
        self._items: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        # For a server's session: the longer-lived store that holds an op's resource, if one does.
        self.find_home: Callable[[Operation], Store | None] | None = None

    def get(self, key: Hashable, factory: Callable[[], T]) -> T:
        if key not in self._items:
            with self._lock:
                if key not in self._items:
                    self._items[key] = factory()
        return self._items[key]

    def interruption(self) -> errors.OpError | None:
        """Why this thread's run must stop waiting, if it must."""
        if self.closed:
            return errors.CancelledError.of("The session was closed while the run was waiting")
        if self.run.deadline is not None and time.monotonic() > self.run.deadline:
            return errors.DeadlineExceededError.of("Timed out waiting for notification")
        return None

    def check_cancelled(self) -> None:
        if (self.closed or self.run.deadline) and (interruption := self.interruption()):
            raise interruption

    def close(self) -> None:
        """Let go of everything. An item with a `release` method is told, to end its threads and waits."""
        self.closed = True
        self.find_home = None
        with self._lock:
            items, self._items = self._items, {}
        for item in items.values():
            if hasattr(item, "release"):
                item.release()


@dataclass(frozen=True)
class KernelContext:
    op: Operation
    store: Store
    device: torch.device = CPU
    # For an op that `gives_back`, in a run with other waits: it takes the function that does so.
    note_undo: Callable[[Callable[[], None]], None] | None = None
    # Whether the program has the op on a GPU, even if `device` is the CPU. Bad indices are no error there.
    on_gpu: bool = False

    def state(self, factory: Callable[[], T]) -> T:
        """This op's own state, made by `factory` at its first use in the session."""
        return self.store.get(self.op, factory)

    @property
    def home(self) -> Store:
        """The store that holds this op's resource."""
        return (self.store.find_home and self.store.find_home(self.op)) or self.store

    def resource(self, factory: Callable[[], T], kind: type | None = None) -> T:
        """State that ops share by their `container` and `shared_name` attributes, if it is of one `kind`."""
        attrs = self.op.attrs
        return self.home.get(
            (attrs.get("container"), attrs.get("shared_name") or self.op.name, kind), factory
        )

    def check_cancelled(self) -> None:
        """Raise if the session was closed or the run is out of time. A waiting kernel calls it often."""
        self.store.check_cancelled()
