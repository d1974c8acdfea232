"""How the graph's seed and an op's seed choose a stream, and each op's place in that stream."""

from __future__ import annotations

import functools
import os
import random
import secrets
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from evergraph.graph import get_default_graph
from evergraph.ops.core import KernelContext
from evergraph.ops.random.philox import Philox

T = TypeVar("T")

_DEFAULT_GRAPH_SEED = 87654321
_SEED_MODULUS = 2**31 - 1


def set_random_seed(seed: int | None) -> None:
    """Seed the random ops that are added to the default graph from now on.

    Args:
        seed: An integer, or None for other numbers in each run. An op without a seed of its own adds the
            count of earlier ops.
    """
    get_default_graph().set_seed(seed)


def get_seed(op_seed: Any) -> tuple[Any, Any]:
    """The two seeds for the next random op, or two Nones if it is unseeded.

    Under a graph seed, an op without a seed of its own takes the number of ops built before it.
    """
    graph = get_default_graph()
    if graph.seed is None and op_seed is None:
        return None, None
    seed = (_DEFAULT_GRAPH_SEED if graph.seed is None else graph.seed) % _SEED_MODULUS
    seed2 = (graph.next_op_seed() if op_seed is None else op_seed) % _SEED_MODULUS
    # Kernels take two zeros to mean unseeded.
    return (0, _SEED_MODULUS) if (seed, seed2) == (0, 0) else (seed, seed2)


def seed_attrs(op_seed: Any) -> dict[str, Any]:
    """The `seed` and `seed2` attributes for the next random op."""
    return dict(zip(("seed", "seed2"), get_seed(op_seed), strict=True))


class Stream:
    """A stream that hands out parts of itself, each once, to any number of threads."""

    def __init__(self, seed: int, seed2: int) -> None:
        self._next = Philox.from_seeds(seed, seed2) if seed or seed2 else None
        self._lock = threading.Lock()

    @property
    def seeded(self) -> bool:
        """Whether the numbers repeat from session to session."""
        return self._next is not None

    def reserve(self, blocks: int) -> Philox:
        """The start of the next `blocks` blocks. Unseeded, that is a new random place."""
        if self._next is None:
            return Philox.from_seeds(random_bits(64), random_bits(64))
        with self._lock:
            start, self._next = self._next, self._next.skip(blocks)
        return start

    def rewind(self, place: Philox) -> None:
        """Hand out a seeded stream again from a place that `reserve` gave."""
        self._next = place


def op_stream(context: KernelContext) -> Stream:
    """The running op's stream, which starts anew in each session."""
    return context.state(lambda: Stream(context.op.attrs["seed"], context.op.attrs["seed2"]))


class Entropy:
    """Where unseeded ops get their numbers. With a seed these repeat, which lets a dataset be read again."""

    def __init__(self, seed: str | None = None) -> None:
        self._seed = seed
        self.generators: dict[torch.device, torch.Generator] = {}

    @functools.cached_property
    def bits(self) -> Callable[[int], int]:
        return secrets.randbits if self._seed is None else random.Random(self._seed).getrandbits

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call `function`, with this as the source for the unseeded ops that it runs."""
        outer = _current.entropy
        try:
            _current.entropy = self
            return function(*arguments)
        finally:
            _current.entropy = outer


class _Current(threading.local):
    entropy = Entropy()


_current = _Current()


def _reseed() -> None:
    _Current.entropy = _current.entropy = Entropy()


if hasattr(os, "register_at_fork"):
    # Otherwise every child would draw the same numbers.
    os.register_at_fork(after_in_child=_reseed)


def random_bits(count: int) -> int:
    """A number for an unseeded op, which `random.seed` does not reach."""
    return _current.entropy.bits(count)


def unseeded_generator(device: torch.device) -> torch.Generator:
    """The generator for unseeded ops, which `torch.manual_seed` does not reach."""
    generators = _current.entropy.generators
    if device not in generators:
        generators[device] = torch.Generator(device).manual_seed(random_bits(63))
    return generators[device]
