"""An iterator's place in its dataset: moving on, saving it, and finding it again."""

from __future__ import annotations

import functools
import os
import threading
import uuid
import weakref
from collections.abc import Iterator

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.fingerprints import Fingerprint
from evergraph.data.datasets.stages.pipeline import Item, Pipeline, Trait
from evergraph.data.datasets.stages.prefetching import Prefetched
from evergraph.data.datasets.stages.scope import Choices, FirstVersionChoices, Pass, Scope
from evergraph.graph import Dims, DType
from evergraph.ops.core.context import KernelContext, Store
from evergraph.platform import logging

_POLL_SECONDS = 0.05
_FIRST_VERSION_LENGTH = 2
_UNREPEATABLE = Trait.CALLS | Trait.STATE


class _Reading:
    """One pass over a pipeline. It starts by leaving out `given` items, of which `last` is the last."""

    def __init__(
        self, pipeline: Pipeline, store: Store, choices: Choices, given: int, last: Item | Fingerprint
    ) -> None:
        self.pipeline = pipeline
        self.scope = Scope(Pass(store), choices)
        self.scope.store.keeps_order = given > 0
        self.given, self.last = given, last
        # Items that an interrupted run has given back, the next one last.
        self.returned: list[Item] = []
        self.lock = threading.RLock()
        self.items: Iterator[Item] | None = None
        # What made the pass lose an element, if anything has.
        self.mishap = ""
        self._made = 0

    def _make(self) -> Item:
        if self.items is None:
            self.items = self.pipeline.open(self.scope)
        # A timeout must end the wait and not the work, or stages would lose what they hold.
        if self.scope.store.run.deadline is not None and not isinstance(self.items, Prefetched):
            self.items = Prefetched(self.items, self.scope.store, 0)
        items = self.items
        taken = items.taken if isinstance(items, Prefetched) else None
        try:
            item = next(items, None)
            self._made += item is not None
        except BaseException as error:
            if not (isinstance(items, Prefetched) and items.taken == taken):
                self.mishap = f"was interrupted within an element ({type(error).__name__})"
            raise
        return item

    def catch_up(self) -> None:
        while self._made < self.given:
            item = self._make()
            if item is None or (self._made == self.given and not self._is_last(item)):
                self.mishap = "could not find its place"
                raise errors.FailedPreconditionError.of(
                    f"The iterator cannot go back to where it was: read again, its dataset gives something "
                    f"else as element {self.given}. The dataset, its files or its feeds have changed, or "
                    "Python code in it does not repeat itself. To start from the first element, initialize "
                    "the iterator, and leave it out of the Saver."
                )

    def _is_last(self, item: Item) -> bool:
        return Fingerprint.of(item).matches(Fingerprint.of(self.last))

    def next(self) -> Item:
        self.catch_up()
        item = self._make()
        if item is not None:
            self.given, self.last = self._made, item
        return item


class Cursor:
    """An iterator's place in its dataset. Threads may share it."""

    def __init__(self, types: list[DType], shapes: list[Dims], home: Store | None = None) -> None:
        self.types, self.shapes = types, shapes
        # Set if it outlasts the session that starts it.
        self._home = home
        self.handle = uuid.uuid4().hex.encode()
        self._reading: _Reading | None = None
        _cursors.add(self)

    def start(
        self,
        pipeline: Pipeline,
        store: Store,
        choices: Choices | None = None,
        given: int = 0,
        last: Item | Fingerprint = None,
    ) -> _Reading:
        old, new = self._reading, _Reading(pipeline, self._home or store, choices or Choices(), given, last)
        self._reading = new
        if old:
            old.scope.store.close()
        return new

    def release(self) -> None:
        reading, self._reading = self._reading, None
        if reading:
            reading.scope.store.close()

    def _started(self) -> _Reading:
        if (reading := self._reading) is None:
            raise errors.FailedPreconditionError.of(
                "GetNext() failed because the iterator has not been initialized. Run its initializer first."
            )
        return reading

    def advance(self, context: KernelContext) -> Item:
        """The next item, or None at the end."""
        store = context.store
        if self._home:
            self._home.run.deadline = store.run.deadline
        while True:
            if self._reading is None:
                store.check_cancelled()
            reading = self._started()
            while not reading.lock.acquire(timeout=_POLL_SECONDS):
                store.check_cancelled()
            try:
                if reading.returned or not reading.mishap:
                    item = reading.returned.pop() if reading.returned else reading.next()
                    if context.note_undo and item is not None:
                        context.note_undo(functools.partial(self._give_back, item))
                    return item
                if reading is self._reading:
                    self._start_again(reading)
            finally:
                reading.lock.release()

    def _give_back(self, item: Item) -> None:
        if reading := self._reading:
            reading.returned.append(item)

    def _start_again(self, reading: _Reading) -> None:
        if reading.pipeline.traits & _UNREPEATABLE:
            raise errors.AbortedError.of(
                f"The iterator {reading.mishap}, and its dataset calls Python or uses state, so it cannot be "
                "read again up to there. Initialize it again, or use a new session."
            )
        logging.warning(
            "An iterator %s. It reads its first %d elements again.", reading.mishap, reading.given
        )
        scope = reading.scope
        self.start(reading.pipeline, scope.store.outer, scope.choices.again(), reading.given, reading.last)

    def position(self) -> np.ndarray:
        """The count of items so far, the last one's fingerprint, and the random choices."""
        reading = self._started()
        if reading.pipeline.traits & Trait.STATE:
            raise errors.FailedPreconditionError.of(
                "The iterator cannot be saved, since a function in its dataset is stateful: it uses a "
                "variable, a queue or another iterator, or changes something. Leave it out of the Saver."
            )
        if reading.pipeline.traits & Trait.RESEEDS:
            raise errors.FailedPreconditionError.of(
                "The iterator cannot be saved, since its shuffle depends on a seed generator that all "
                "iterators share. Shuffle with reshuffle_each_iteration=False."
            )
        if reading.scope.store.has_overtaken:
            raise errors.FailedPreconditionError.of(
                "The iterator cannot be saved, since its py_func has given elements out of order. Leave "
                "experimental_deterministic on."
            )
        given, last = reading.given - len(reading.returned), None if reading.returned else reading.last
        choices = reading.scope.choices.as_numbers(reading.pipeline.seeds)
        if isinstance(reading.scope.choices, FirstVersionChoices):
            return np.array([reading.scope.choices.entropy, given], np.int64)
        return np.array([given, *Fingerprint.of(last), *choices], np.int64)

    def seek(self, position: np.ndarray, store: Store) -> None:
        """Go to a saved position by reading up to it again, with the same random choices."""
        if self._reading is None:
            raise errors.FailedPreconditionError.of("Run the iterator's initializer before restoring it")
        pipeline, numbers = self._reading.pipeline, position.tolist()
        if len(numbers) == _FIRST_VERSION_LENGTH:
            reading = self.start(pipeline, store, FirstVersionChoices(numbers[0], pipeline.seeds), numbers[1])
        else:
            choices, last = Choices.from_numbers(numbers[3:], pipeline.seeds), Fingerprint(*numbers[1:3])
            reading = self.start(pipeline, store, choices, numbers[0], last)
        with reading.lock:
            reading.catch_up()

    def after_fork(self) -> None:
        """A child has none of its parent's threads, and would move its parent's place in a file."""
        if (reading := self._reading) is None:
            return
        was_busy = not reading.lock.acquire(blocking=False)
        reading.lock = threading.RLock()
        if reading.items is None and not reading.given:
            # Otherwise the unseeded ops of all children would draw the same numbers.
            reading.scope.choices.entropy = Choices().entropy
        elif was_busy or isinstance(reading.items, Prefetched) or reading.pipeline.traits & Trait.PROCESS:
            reading.mishap = "was in use when this process was forked"
            _inherited.append(reading)
            # Closing the old pass could wait for a lock that a thread of the parent holds.
            reading.scope = reading.scope._replace(store=Pass(reading.scope.store.outer))


_cursors: weakref.WeakSet[Cursor] = weakref.WeakSet()
# Letting go of these would close and delete files that the parent is still writing.
_inherited: list[_Reading] = []


def _after_fork() -> None:
    for cursor in _cursors:
        cursor.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
