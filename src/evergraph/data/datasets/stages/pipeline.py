"""What a dataset's variant tensor holds while a graph runs, and the state of one pass over it."""

from __future__ import annotations

import itertools
import random
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from evergraph import errors
from evergraph.ops.core import Effect, define_op, scalar_shape
from evergraph.ops.core.context import Store

T = TypeVar("T")

AUTOTUNE = -1
INFINITE_CARDINALITY = -1
UNKNOWN_CARDINALITY = -2

# One host value for each component: an array, a NumPy scalar, `bytes`, or the object behind a variant.
Element = tuple[Any, ...]
# An element, or the OpError that stands in its place. Raising would end the generators on the way, and
# a dataset goes on after a bad element.
Item = Any
# Consecutive items: a list, or an element that holds them stacked.
Group = list[Item] | Element

Failure = errors.OpError
# These end a wait, and say nothing about the data.
INTERRUPTIONS = (errors.CancelledError, errors.DeadlineExceededError)


class Scope(Store):
    """The state of an iterator from one initialization to the next. Seeded streams restart with it."""

    def __init__(self, session: Store, entropy: int | None = None) -> None:
        super().__init__()
        self.session = session
        self.run = session.run
        self.entropy = random.SystemRandom().getrandbits(63) if entropy is None else entropy
        self.fuses_shuffles = False
        self._random = random.Random(self.entropy)
        self._states: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()

    def get(self, key: Hashable, factory: Callable[[], T]) -> T:
        # A (container, name) pair is a shared resource, which outlives the iterator.
        return self.session.get(key, factory) if isinstance(key, tuple) else super().get(key, factory)

    def state(self, stage: Any, factory: Callable[[], T]) -> T:
        """What `stage` keeps from one epoch to the next."""
        if stage not in self._states:
            self._states[stage] = factory()
        return self._states[stage]

    def seeds(self, seed: int, seed2: int) -> tuple[int, int]:
        """The given seeds, or random ones for two zeros."""
        return (
            (seed, seed2) if seed or seed2 else (self._random.getrandbits(63), self._random.getrandbits(63))
        )

    def interruption(self) -> Failure | None:
        """The reason to stop waiting or searching, if there is one."""
        return self.session.interruption() or super().interruption()


@dataclass(eq=False)
class Pipeline:
    """A recipe for items. Each call of `open` starts again from the first."""

    open: Callable[[Scope], Iterator[Item]]
    size: int = UNKNOWN_CARDINALITY
    # Whether nobody can tell that more was read than was asked for.
    pure: bool = True
    # A quicker way to get `n` items at a time.
    grouped: Callable[[Scope, int], Iterator[Group]] | None = None
    # For slices of arrays: the arrays, and the row numbers in the order in which they come.
    table: tuple[Sequence[np.ndarray], Pipeline] | None = None
    # For a shuffle: the same with one stream of random numbers for a given count of epochs.
    repeated: Callable[[int], Pipeline] | None = None

    def groups(self, scope: Scope, count: int) -> Iterator[Group]:
        return self.grouped(scope, count) if self.grouped else chunks(self.open(scope), count)


def stage(*op_types: str) -> Callable[[T], T]:
    """Define the decorated function as the kernel of ops that give a dataset."""

    def register(kernel: T) -> T:
        for op_type in op_types:
            define_op(op_type, shape=scalar_shape, gradient=None, effects=Effect.HOLDS)(kernel)
        return kernel

    return register


def invalid(message: str) -> Failure:
    return errors.InvalidArgumentError.of(message)


def chunks(items: Iterator[Item], count: int) -> Iterator[list[Item]]:
    while chunk := list(itertools.islice(items, count)):
        yield chunk
        if len(chunk) < count:
            return


def first_failure(items: Iterable[Item]) -> Failure | None:
    return next((item for item in items if isinstance(item, Failure)), None)


def attempt(function: Callable[..., Item], *arguments: Any) -> Item:
    try:
        return function(*arguments)
    except Failure as failure:
        return failure


def until_failure(items: Iterator[Item]) -> Iterator[Item]:
    """For a source that raises: its items, and then the error as the last."""
    try:
        yield from items
    except Failure as failure:
        yield failure


def owned(values: Iterable[Any]) -> Element:
    """Kernel inputs as components. They are copied, since whoever fed them may change them."""
    return tuple(np.array(value)[()] if isinstance(value, np.ndarray) else value for value in values)


def shape_of(component: Any) -> tuple[int, ...]:
    return getattr(component, "shape", ())


def _stacked_component(values: Sequence[Any], position: int) -> np.ndarray:
    shapes = list(dict.fromkeys(map(shape_of, values)))
    if len(shapes) > 1:
        raise invalid(
            f"Cannot batch tensors with different shapes in component {position}. First element had shape "
            f"{list(shapes[0])} and a later one had shape {list(shapes[1])}. Try padded_batch."
        )
    if isinstance(values[0], np.ndarray | np.generic):
        return np.array(values)
    return np.fromiter(values, object, len(values))


def stacked(elements: Sequence[Element]) -> Element:
    return tuple(_stacked_component(values, position) for position, values in enumerate(zip(*elements)))


def rows(group: Group) -> Iterable[Item]:
    return group if isinstance(group, list) else zip(*group)


def sliced(columns: Sequence[np.ndarray], order: Pipeline) -> Pipeline:
    """The rows of `columns` in the given order. A batch of them is one gather."""

    def open_rows(scope: Scope) -> Iterator[Item]:
        for row in order.open(scope):
            yield tuple([column[row] for column in columns])

    def gathered(scope: Scope, count: int) -> Iterator[Group]:
        for numbers in map(np.array, chunks(order.open(scope), count)):
            yield tuple(column.take(numbers, axis=0) for column in columns)

    repeated = order.repeated
    result = Pipeline(open_rows, order.size, grouped=gathered, table=(columns, order))
    result.repeated = repeated and (lambda count: sliced(columns, repeated(count)))
    return result
