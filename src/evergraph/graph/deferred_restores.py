"""Checkpoint values that wait, in eager execution, for variables that are made or attached later.

A program may put a variable into a plain list, and nothing hears of that. So whatever runs eager ops on
variables first lets the waiting restores look again.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator

from evergraph.graph import dtypes
from evergraph.graph.operators import VariableLike
from evergraph.graph.tensor import Tensor


class DeferredRestores:
    def __init__(self) -> None:
        # By the root of each restore, oldest first, a function that gives out the values that are due.
        # It is told whether a new variable is about to be used, which has by then found its owner.
        self.waiting: dict[object, Callable[[bool], None]] = {}
        self._at_creation: tuple[Callable[[VariableLike], None], ...] = ()
        self._unused_handles: set[int] = set()
        self._is_restoring = False

    @contextlib.contextmanager
    def at_creation(self, restore: Callable[[VariableLike], None]) -> Iterator[None]:
        """Call `restore` with each variable that the block makes."""
        outer, self._at_creation = self._at_creation, (*self._at_creation, restore)
        try:
            yield
        finally:
            self._at_creation = outer

    def note_new(self, variable: VariableLike, handle: Tensor) -> None:
        for restore in self._at_creation:
            restore(variable)
        if self.waiting:
            self._unused_handles.add(id(handle))

    def before_using(self, operands: Iterable[object]) -> None:
        """Restore what is due, if there are handles among the operands or in their lists."""
        if not self.waiting:
            return
        flat = (item for each in operands for item in (each if isinstance(each, list | tuple) else [each]))
        if handles := {id(x) for x in flat if isinstance(x, Tensor) and x.dtype is dtypes.resource}:
            is_first_use = not handles.isdisjoint(self._unused_handles)
            self._unused_handles -= handles
            self.restore_due(is_first_use)

    def restore_due(self, is_first_use: bool) -> None:
        if self._is_restoring:  # Restoring uses the variables too.
            return
        self._is_restoring = True
        try:
            for restore in list(self.waiting.values()):
                restore(is_first_use)
        finally:
            self._is_restoring = False
