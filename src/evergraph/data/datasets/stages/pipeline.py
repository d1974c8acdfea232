"""What a dataset's variant tensor holds while a graph runs."""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.scope import Scope, Seeds
from evergraph.ops.core import Effect, define_op, scalar_shape

Kernel = TypeVar("Kernel", bound=Callable[..., "Pipeline"])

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


class Trait(enum.Flag):
    """What reading a dataset does besides giving elements. A dataset has the traits of all that it uses."""

    NONE = 0
    # A function reads something that can change, such as a file or a mutable table.
    READS = enum.auto()
    # A function uses a variable, or changes something.
    STATE = enum.auto()
    # A function runs the user's Python code, or prints.
    CALLS = enum.auto()
    # A function has seeded random ops, or unseeded ones.
    SEEDED = enum.auto()
    UNSEEDED = enum.auto()
    # A stage draws random numbers.
    SHUFFLES = enum.auto()
    # A `shard` comes after something unseeded.
    RANDOM_SHARDS = enum.auto()
    # The order depends on the machine's count of cores.
    CORES = enum.auto()
    # The search for one more element may never end.
    SEARCHES = enum.auto()
    # It holds threads or open files.
    PROCESS = enum.auto()
    # Each pass takes new seeds from the dataset, so none can be made again.
    RESEEDS = enum.auto()

    OUTSIDE = READS | STATE | CALLS
    RANDOM = SEEDED | UNSEEDED | SHUFFLES


_NO_TRAITS = Trait.NONE


class Part(Protocol):
    """A dataset or a function that another dataset uses."""

    traits: Trait
    seeds: tuple[Seeds, ...]


@dataclass(eq=False)
class Pipeline:
    """A recipe for items. Each call of `open` starts again from the first.

    Opening a stage opens its inputs where TensorFlow does, since a shuffle takes an epoch's seeds then.
    It reads nothing.
    """

    start: Callable[[Scope], Iterator[Item]]
    size: int = UNKNOWN_CARDINALITY
    traits: Trait = Trait.NONE
    # The seeds of the datasets within it, its own first.
    seeds: tuple[Seeds, ...] = ()
    op_type: str | None = None
    # A quicker way to get `n` items at a time.
    grouped: Callable[[Scope, int], Iterator[Group]] | None = None
    # For slices of arrays: the arrays, and the row numbers in the order in which they come.
    table: tuple[Sequence[np.ndarray], Pipeline] | None = None
    # For a concatenation: the datasets in it.
    joined: tuple[Pipeline, ...] = ()
    # What TensorFlow's optimizations look for. For a stage that changes nothing: its input.
    same_as: Pipeline | None = None
    # For a shuffle: the same with one stream of random numbers for a given count of epochs.
    repeated: Callable[[int], Pipeline] | None = None
    # For a map: the same in batches of a given size, with or without the remainder.
    batched: Callable[[int, bool], Pipeline] | None = None
    is_captured: bool = False

    @staticmethod
    def using(
        parts: Sequence[Part],
        start: Callable[[Scope], Iterator[Item]],
        size: int = UNKNOWN_CARDINALITY,
        traits: Trait = Trait.NONE,
        seeds: Seeds | None = None,
        same_as: Pipeline | None = None,
    ) -> Pipeline:
        # `flat_map` makes datasets for each element, and joining flags takes a microsecond.
        found: tuple[Seeds, ...] = (seeds,) if seeds else ()
        for part in parts:
            traits = part.traits if traits is _NO_TRAITS else traits | part.traits
            found = tuple(dict.fromkeys(found + part.seeds)) if found else part.seeds
        return Pipeline(start, size, traits, found, same_as=same_as)

    def followed_by(
        self,
        transform: Callable[[Iterator[Item], Scope], Iterator[Item]],
        *functions: Part,
        size: int = UNKNOWN_CARDINALITY,
        traits: Trait = Trait.NONE,
    ) -> Pipeline:
        """The stage that turns these items into those of `transform`."""
        return Pipeline.using(
            [self, *functions], lambda scope: transform(self.open(scope), scope), size, traits
        )

    def unchanged(self) -> Pipeline:
        return Pipeline.using([self], self.open, self.size, same_as=self)

    def captured_as(self, label: str) -> Pipeline:
        """This as a function sees it. TensorFlow's optimizations fuse nothing across that border."""
        if self.is_captured:
            return self
        result = Pipeline.using([self], lambda scope: self.open(scope.in_capture(label)), self.size)
        result.grouped = lambda scope, count: self.groups(scope.in_capture(label), count)
        result.is_captured = True
        return result

    def search(self) -> Trait:
        """The trait of a stage that may leave out any number of these elements."""
        return Trait.SEARCHES if self.size == INFINITE_CARDINALITY else Trait.NONE

    def seen_in(self, scope: Scope) -> Pipeline:
        """This without the last stages, if they change nothing and TensorFlow would have removed them."""
        while self.same_as and "noop_elimination" in scope.optimizations:
            self = self.same_as
        return self

    def open(self, scope: Scope) -> Iterator[Item]:
        if self.same_as and "noop_elimination" in scope.optimizations:
            return self.same_as.open(scope)
        return self.start(scope.within(self.op_type) if self.op_type else scope)

    def groups(self, scope: Scope, count: int) -> Iterator[Group]:
        if not self.grouped:
            return chunks(self.open(scope), count)
        return self.grouped(scope.within(self.op_type) if self.op_type else scope, count)

    def hides_reading_ahead(self, scope: Scope, telltales: Trait) -> bool:
        """Whether nobody can tell that more was read than was asked for, unless by one of `telltales`."""
        # The next pass would miss the numbers that were drawn for nothing.
        return not self.traits & (telltales | Trait.RANDOM if scope.is_cut_and_repeated else telltales)


# For each op that gives a dataset, what it adds to its inputs' traits whatever its arguments are.
STAGE_TRAITS: dict[str, Trait] = {}


def stage(*op_types: str, traits: Trait = Trait.NONE) -> Callable[[Kernel], Kernel]:
    """Define the decorated function as the kernel of ops that give a new dataset."""

    def register(kernel: Kernel) -> Kernel:
        @functools.wraps(kernel)
        def marked(*arguments: Any, **attrs: Any) -> Pipeline:
            result = kernel(*arguments, **attrs)
            own = result.table[1] if result.table else result
            own.op_type = op_types[0]
            if traits is not _NO_TRAITS:
                result.traits = own.traits = result.traits | traits
            return result

        effects = Effect.HOLDS | Effect.DRAWS if traits & Trait.SHUFFLES else Effect.HOLDS
        for op_type in op_types:
            STAGE_TRAITS[op_type] = traits
            define_op(op_type, shape=scalar_shape, gradient=None, effects=effects, any_device=True)(marked)
        return kernel

    return register


def on_row_numbers(kernel: Callable[..., Pipeline]) -> Callable[..., Pipeline]:
    """For slices of arrays, order the row numbers and leave the rows where they are."""

    @functools.wraps(kernel)
    def reorder(source: Pipeline, *arguments: Any, **attrs: Any) -> Pipeline:
        if source.table is None:
            return kernel(source, *arguments, **attrs)
        columns, order = source.table
        return sliced(columns, kernel(order, *arguments, **attrs))

    return reorder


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
    if isinstance(values[0], np.generic) and len(set(map(type, values))) == 1:
        return np.array(values)
    shapes = list(dict.fromkeys(map(shape_of, values)))
    if len(shapes) > 1:
        odd = list(map(shape_of, values)).index(shapes[1])
        raise invalid(
            f"Cannot batch tensors with different shapes in component {position}. First element had shape "
            f"{list(shapes[0])} and element {odd} had shape {list(shapes[1])}. Try padded_batch."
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

    def open_rows(numbers: Iterator[Item], scope: Scope) -> Iterator[Item]:
        for row in numbers:
            yield tuple([column[row] for column in columns])

    def gathered(scope: Scope, count: int) -> Iterator[Group]:
        groups = map(np.array, chunks(order.open(scope), count))
        return (tuple(column.take(numbers, axis=0) for column in columns) for numbers in groups)

    result = order.followed_by(open_rows, size=order.size)
    result.grouped, result.table = gathered, (columns, order)
    result.same_as = order.same_as and sliced(columns, order.same_as)
    if repeated := order.repeated:
        result.repeated = lambda count: sliced(columns, repeated(count))
    return result
