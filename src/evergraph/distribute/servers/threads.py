"""The threads that answer a server's calls."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any


class DaemonThreads(Executor):
    """A pool that grows on demand. A ThreadPoolExecutor would block the process's exit while peers wait."""

    def __init__(self) -> None:
        self._idle: list[queue.SimpleQueue[Any]] = []

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._work, args=[inbox], name="evergraph-server", daemon=True).start()
        future: Future[Any] = Future()
        inbox.put((future, lambda: function(*args, **kwargs)))
        return future

    def _work(self, inbox: queue.SimpleQueue[Any]) -> None:
        while True:
            _settle(*inbox.get())
            self._idle.append(inbox)


def _settle(future: Future[Any], call: Callable[[], Any]) -> None:
    try:
        future.set_result(call())
    except Exception as error:
        future.set_exception(error)
