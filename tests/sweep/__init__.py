"""The vocabulary of the sweep's tables. docs/testing.md explains it."""

from tests.sweep.arguments import (
    DTYPE,
    between,
    booleans,
    const,
    given,
    indices,
    nonzero,
    normal,
    positive,
    spd,
    strings,
    unit,
)
from tests.sweep.rows import ALL, COMPLEX, FLOAT32, FLOATS, INEXACT, INTS, NUMBERS, REALS, raw, sweep
