"""What an op declares about itself: what running it does, and whose memory its results are."""

from __future__ import annotations

import enum


class Effect(enum.Flag):
    """What an op does besides computing its results from its inputs' values."""

    # Gives an object with an identity of its own: a variable, a table, a queue, a dataset.
    HOLDS = enum.auto()
    # Looks at something that can change between runs: what its handles refer to, a file, the clock.
    READS = enum.auto()
    # Changes such a thing.
    WRITES = enum.auto()
    # Takes numbers from a random stream.
    DRAWS = enum.auto()
    # Makes or uses state that ends with the run: a TensorArray, a loop's stack.
    SCRATCH = enum.auto()
    # Exists to raise an error, so it must run even where its result is unused.
    CHECKS = enum.auto()
    PRINTS = enum.auto()
    # Runs the user's Python code.
    CALLS = enum.auto()
    # Can block until another thread or process acts.
    WAITS = enum.auto()


PURE = Effect(0)
EVERY_EFFECT = ~PURE


class Memory(enum.Enum):
    """How an op's results relate to its inputs' buffers."""

    # They share memory with nothing, and the op keeps no hold on its inputs.
    NEW = enum.auto()
    # They may be views here, but are copies in TensorFlow, so they must not show a variable's later writes.
    VIEW = enum.auto()
    # They are the input's buffer in TensorFlow too, and do show those writes.
    SHARED = enum.auto()
    # Shared if the result is the whole input, or a run of its rows aligned to 64 bytes. Otherwise a view.
    ROWS = enum.auto()
