"""What one pass over a dataset remembers, and where in the pipeline a stage is opened."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from evergraph import errors
from evergraph.ops.core.context import Store
from evergraph.ops.random.seeds import Entropy, random_bits

T = TypeVar("T")
Path = tuple[str | int, ...]


class Seeds:
    """A dataset's two seeds. Unseeded ones are drawn when it is made, so that all its uses agree."""

    def __init__(self, seed: int, seed2: int) -> None:
        self.are_drawn = not (seed or seed2)
        self.pair = (random_bits(63), random_bits(63)) if self.are_drawn else (seed, seed2)


@dataclass
class Choices:
    """All that is left to chance in a pass. With the same choices, a pass can be made again."""

    entropy: int = field(default_factory=lambda: random_bits(63))
    # These replace the datasets' own seeds.
    pairs: dict[Seeds, tuple[int, int]] = field(default_factory=dict)

    def pair(self, seeds: Seeds) -> tuple[int, int]:
        return self.pairs.get(seeds, seeds.pair)

    def again(self) -> Choices:
        """The same for another pass."""
        return self

    def as_numbers(self, all_seeds: Sequence[Seeds]) -> list[int]:
        return [self.entropy, *(number for seeds in all_seeds for number in self.pair(seeds))]

    @staticmethod
    def from_numbers(numbers: Sequence[int], all_seeds: Sequence[Seeds]) -> Choices:
        return Choices(numbers[0], dict(zip(all_seeds, zip(numbers[1::2], numbers[2::2]))))


class FirstVersionChoices(Choices):
    """An iterator saved in version 1 holds one number, from which each shuffle in turn took its seeds."""

    def __init__(self, entropy: int, all_seeds: Sequence[Seeds]) -> None:
        super().__init__(entropy)
        self._bits = random.Random(entropy).getrandbits
        self.pairs = {seeds: self.pair(seeds) for seeds in all_seeds}

    def pair(self, seeds: Seeds) -> tuple[int, int]:
        if seeds in self.pairs or not seeds.are_drawn:
            return super().pair(seeds)
        return self._bits(63), self._bits(63)

    def again(self) -> Choices:
        return FirstVersionChoices(self.entropy, list(self.pairs))


class Pass(Store):
    """The state of an iterator from one initialization to the next. Seeded streams restart with it."""

    # A restored pass finds its place by counting, so it must not let an element overtake another.
    keeps_order = False
    has_overtaken = False

    def __init__(self, outer: Store) -> None:
        super().__init__()
        self.outer = outer
        self.run = outer.run
        # A function that reduces a dataset makes a pass at each call, and must not compile at each.
        self.outermost: Pass = outer.outermost if isinstance(outer, Pass) else self

    def get(self, key: Hashable, factory: Callable[[], T]) -> T:
        # A (container, name) pair is a shared resource, which outlives the iterator.
        return self.outer.get(key, factory) if isinstance(key, tuple) else super().get(key, factory)

    def interruption(self) -> errors.OpError | None:
        return self.outer.interruption() or super().interruption()

    def check_cancelled(self) -> None:
        if interruption := self.interruption():
            raise interruption


@dataclass(frozen=True)
class _Key:
    purpose: object
    path: Path


class Fence:
    """Tells a map that reads ahead to stop at the element that it has just been given."""

    reached = False


class Scope(NamedTuple):
    """A stage's place in a pass. A dataset that is used twice is opened in two scopes."""

    store: Pass
    choices: Choices
    # The stages and branches from the iterator to here. As in TensorFlow, shuffles and caches keep their
    # state under this, from one epoch to the next.
    path: Path = ()
    # The epoch or element that each repeating stage on that way is at.
    turns: tuple[int, ...] = ()
    # For a dataset that a function made: the elements that the functions were called with, and the path of
    # the outermost stage that calls one.
    arguments: tuple[Any, ...] = ()
    caller: Path | None = None
    # The names of TensorFlow's optimizations that are on. Some change the order of elements.
    optimizations: frozenset[str] = frozenset()
    # Whether a later stage may stop reading in mid-epoch and then open this one again.
    is_cut_and_repeated: bool = False
    fence: Fence | None = None
    # What all workers agree on, for the stages before a `shard`.
    shared_choices: Choices | None = None
    # Within a dataset that a function captured: which capture it is, and the length of the path up to it.
    capture: Path = ()
    capture_start: int = 0

    # These two run for each element of a `flat_map`, where `_replace` would be too slow.

    def within(self, label: str | int) -> Scope:
        return tuple.__new__(Scope, (*self[:2], (*self.path, label), *self[3:]))

    def called_with(self, element: Any, turn: int, label: str | int) -> Scope:
        """The scope of the dataset that a function makes from `element`."""
        place = (*self.path, label), (*self.turns, turn), (*self.arguments, element), self.caller or self.path
        return tuple.__new__(Scope, (*self[:2], *place, *self[6:]))

    def in_turn(self, turn: int) -> Scope:
        return self._replace(turns=(*self.turns, turn))

    def cut_short(self) -> Scope:
        """The scope of an input that may not be read to its end."""
        return self._replace(is_cut_and_repeated=True) if self.turns else self

    def state(self, purpose: object, factory: Callable[[], T]) -> T:
        """What the stage at this path keeps from one epoch to the next."""
        return self.store.get(_Key(purpose, self.path), factory)

    def streams(self) -> Pass:
        """Where seeded ops keep their place. Optimizing gives each use of a dataset kernels of its own."""
        if not self.optimizations:
            return self.store
        return self.store.get(_Key(Pass, self._use()), lambda: Pass(self.store))

    def _use(self) -> Path:
        return (*self.capture, *(self.caller or self.path)[self.capture_start :])

    def in_capture(self, label: str) -> Scope:
        """The scope of a dataset that a function captured. Its parts are uses of their own, for all calls."""
        return self._replace(capture=(*self._use(), label), capture_start=len(self.path), caller=None)

    def entropy(self, *labels: int) -> Entropy:
        """Numbers for unseeded ops, which differ with the place and the turn, and follow from the choices."""
        return Entropy(repr((self.choices.entropy, self.path, self.turns, labels)))

    def stop_reading_ahead(self) -> None:
        if self.fence:
            self.fence.reached = True

    def check_cancelled(self) -> None:
        """A search that may never end calls this at each step."""
        self.store.check_cancelled()
