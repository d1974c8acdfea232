"""Between real numbers and the integer levels of eight-bit graphs.

A level that is off by one is off by 0.4% of the range, so each function rounds in the precision that
TensorFlow's kernels use.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from evergraph.graph import Dims, Operation
from evergraph.ops.array.quantizing import min_first_levels, round_away
from evergraph.ops.core import require

# Levels, and the real numbers that the lowest and the highest possible level stand for.
Ranged = tuple[np.ndarray, np.ndarray, np.ndarray]


class Scale(NamedTuple):
    """The real range that the levels of an integer type span."""

    low: float
    high: float
    dtype: DTypeLike

    @property
    def first(self) -> int:
        return int(np.iinfo(self.dtype).min)

    @property
    def last(self) -> int:
        return int(np.iinfo(self.dtype).max)

    @property
    def step(self) -> float:
        return float(np.float32(self.high - self.low)) / (self.last - self.first)

    @property
    def _span(self) -> float:
        """The range and one more step. In a symmetric range zero is a tie, which this rounding decides."""
        count = self.last - self.first + 1
        return float(np.float32(self.high - self.low)) * (count / (count - 1))

    def reals(self, levels: ArrayLike) -> np.ndarray:
        """What `levels` stand for. The range is shifted so that zero falls on a level."""
        if self.low == self.high:
            return np.full(np.shape(levels), self.low, np.float32)
        step = self._span / (self.last - self.first + 1)
        low = np.float32(round_away(float(np.float32(self.low) / np.float32(step)))) * np.float32(step)
        return np.asarray(float(low) + (np.asarray(levels, np.float64) - self.first) * step, np.float32)

    def unclamped(self, reals: ArrayLike) -> np.ndarray:
        if self.low == self.high:
            return np.full(np.shape(reals), self.first, np.int64)
        scale = (self.last - self.first + 1) / self._span
        scaled = round_away(np.asarray(reals, np.float64) * scale) - round_away(self.low * scale)
        return np.asarray(scaled + self.first).astype(np.int64)

    def levels(self, reals: ArrayLike) -> np.ndarray:
        return np.asarray(self.unclamped(reals).clip(self.first, self.last)).astype(self.dtype)

    def levels_in_float32(self, reals: np.ndarray) -> np.ndarray:
        """As `levels`, for the kernels that convert whole tensors in single precision."""
        return min_first_levels(reals, self.low, self.high, self.dtype)

    def around(self, levels: np.ndarray) -> Ranged:
        return (
            np.asarray(levels).astype(self.dtype),
            np.array(self.low, np.float32),
            np.array(self.high, np.float32),
        )


def require_types(op_type: str, wanted: str, *given: object) -> None:
    """These ops accept any quantized type when they are built, and have kernels for one combination."""
    names = " ".join(getattr(dtype, "name", "") for dtype in given)
    require(names == wanted, "{} runs with the types ({}), not ({})", op_type, wanted, names)


def same_ranged_shape(op: Operation) -> list[Dims]:
    return [op.inputs[0].dims, (), ()]
