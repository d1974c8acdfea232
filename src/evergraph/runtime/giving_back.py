"""Keeping iterators aligned when a run takes from several, and a timeout or Ctrl-C ends its wait for one."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any

from evergraph import errors
from evergraph.ops.core import KernelContext
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.runtime.program import Node


class Taken(threading.local):
    """For each node that has taken something in this thread's run, how to give that back."""

    def __init__(self) -> None:
        self.undo: dict[Node, Callable[[], None]] = {}

    def note(self, node: Node, undo: Callable[[], None]) -> None:
        self.undo[node] = undo

    def take(self, node: Node, kernel: Callable[..., Any], *inputs: Any) -> Any:
        if node in self.undo:
            # The earlier turn of a loop has used what it took.
            self.undo.clear()
        try:
            return kernel(*inputs)
        except (errors.DeadlineExceededError, KeyboardInterrupt):
            while self.undo:
                self.undo.popitem()[1]()
            raise


def let_give_back(node: Node, store: Store, taken: Taken) -> None:
    kernel = bind(node, KernelContext(node.op, store, note_undo=functools.partial(taken.note, node)))
    node.kernel = kernel._replace(function=functools.partial(taken.take, node, kernel.function))
