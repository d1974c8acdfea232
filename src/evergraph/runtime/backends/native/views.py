"""Tensors while a plan is compiled. Each is a strided view of a buffer, so moving data costs nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evergraph.runtime.backends.native.sizes import Size, Symbol, depth_of, exact_quotient, hint, product

if TYPE_CHECKING:
    from evergraph.runtime.backends.native.steps import Map, Repeat

Sizes = tuple[Size, ...]
# The dtype of a buffer whose address is a Python object.
OBJECT = np.dtype(object)
# A loop along fewer adjacent elements than this gains nothing from vectors.
_SHORTEST_ROW = 8


class Buffer:
    """Dense elements at `address`, whose memory the block in `owner` keeps."""

    # The step that computes the elements, if they need never be in memory.
    formula: Map | None = None
    constant: np.ndarray | None = None
    # For a variable's buffer: the variable, and the last phase in which the buffer has this value.
    variable: Any = None
    ends: float = math.inf
    # Whether it is a loop variable, which the end of a turn sets for the next.
    is_carried = False

    def __init__(self, dtype: np.dtype, depth: int, loop: Repeat | None = None) -> None:
        self.dtype, self.depth, self.loop = dtype, depth, loop
        self.owner_symbol, self.address_symbol = Symbol(depth), Symbol(depth)
        self.owner_symbol.buffer = self.address_symbol.buffer = self

    @property
    def owner(self) -> Size:
        return self.owner_symbol.value

    @property
    def address(self) -> Size:
        return self.address_symbol.value


class Constant(Buffer):
    def __init__(self, array: np.ndarray) -> None:
        self.dtype, self.depth, self.constant = array.dtype, 0, array

    @property
    def owner(self) -> Size:
        return 0

    @property
    def address(self) -> Size:
        assert self.constant is not None
        return int(self.constant.ctypes.data)


class Counting(Constant):
    """Each element is its own position. Only a fused loop can read it."""

    def __init__(self, dtype: np.dtype) -> None:
        self.dtype, self.depth = dtype, 0


def dense_strides(sizes: Sequence[Size]) -> Sizes:
    strides: list[Size] = [1] * len(sizes)
    for axis in range(len(sizes) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * sizes[axis]
    return tuple(strides)


class View(NamedTuple):
    """Strides and the offset count elements."""

    buffer: Buffer
    sizes: Sizes
    strides: Sizes
    offset: Size = 0

    @classmethod
    def dense(cls, buffer: Buffer, sizes: Iterable[Size]) -> View:
        return cls(buffer, sizes := tuple(sizes), dense_strides(sizes))

    @property
    def dtype(self) -> np.dtype:
        return self.buffer.dtype

    @property
    def rank(self) -> int:
        return len(self.sizes)

    @property
    def elements(self) -> Size:
        return product(self.sizes)

    @property
    def depth(self) -> int:
        return max(self.buffer.depth, depth_of((*self.sizes, *self.strides, self.offset)))

    @property
    def address(self) -> Size:
        return self.buffer.address + self.offset * self.dtype.itemsize

    @property
    def byte_strides(self) -> Sizes:
        return tuple(stride * self.dtype.itemsize for stride in self.strides)

    @property
    def constant(self) -> np.ndarray | None:
        array = self.buffer.constant
        if array is None or not all(
            isinstance(each, int) for each in (*self.sizes, *self.strides, self.offset)
        ):
            return None
        if 0 in self.sizes:
            return np.empty(tuple(map(hint, self.sizes)), array.dtype)
        return np.ndarray(self.sizes, array.dtype, array, self.offset * array.itemsize, self.byte_strides)  # type: ignore[arg-type]

    def runs(self) -> list[tuple[Size, Size]]:
        """The sizes and strides of the fewest axes that reach the same elements in the same order."""
        runs: list[tuple[Size, Size]] = []
        for size, stride in zip(self.sizes, self.strides):
            if size == 1:
                continue
            if runs and runs[-1][1] == size * stride:
                size *= runs.pop()[0]
            runs.append((size, stride))
        return runs

    @property
    def is_dense(self) -> bool:
        return [stride for _, stride in self.runs()] in ([], [1])

    @property
    def repeats(self) -> bool:
        """Whether it shows some elements more than once, as a broadcast does."""
        return any(stride == 0 and size != 1 for size, stride in zip(self.sizes, self.strides))

    def permuted(self, order: Sequence[int]) -> View:
        sizes, strides = (tuple(each[axis] for axis in order) for each in (self.sizes, self.strides))
        return self._replace(sizes=sizes, strides=strides)

    def with_axis(self, axis: int, size: Size = 1, stride: Size = 0) -> View:
        sizes, strides = self.sizes, self.strides
        return self._replace(
            sizes=(*sizes[:axis], size, *sizes[axis:]), strides=(*strides[:axis], stride, *strides[axis:])
        )

    def at(self, axis: int, index: Size) -> View:
        """Without that axis."""
        rest = self.permuted([each for each in range(self.rank) if each != axis])
        return rest._replace(offset=self.offset + index * self.strides[axis])

    def sliced(self, axis: int, start: Size, count: Size, step: int = 1) -> View:
        return self.at(axis, start).with_axis(axis, count, self.strides[axis] * step)

    def flipped(self, axis: int) -> View:
        return self.sliced(axis, self.sizes[axis] - 1, self.sizes[axis], -1)

    def broadcast(self, sizes: Sequence[Size]) -> View:
        """Each of its sizes must be 1, or have the value of the new one."""
        if (sizes := tuple(sizes)) == self.sizes:
            return self
        own = sizes[len(sizes) - self.rank :]
        strides = self.strides
        if self.is_dense:
            strides = dense_strides([1 if old == 1 else new for old, new in zip(self.sizes, own)])
        strides = tuple(0 if old == 1 else stride for old, stride in zip(self.sizes, strides))
        return self._replace(sizes=sizes, strides=(0,) * (len(sizes) - self.rank) + strides)

    def reshaped(self, sizes: Sequence[Size]) -> View | None:
        """None if no strides can show that. The numbers of elements must be equal."""
        runs = self.runs() or [(1, 1)]
        strides: list[Size] = []
        filled: Size = 1
        for size in reversed(sizes):
            if len(runs) > 1 and filled == runs[-1][0]:
                runs.pop()
                filled = 1
            strides.append(runs[-1][1] * filled)
            filled *= size
        return None if len(runs) > 1 else self._replace(sizes=tuple(sizes), strides=tuple(strides[::-1]))

    def through(self, operand: View) -> View | None:
        """This view of an elementwise result, as the same view of an operand, if strides can show that."""
        if self.sizes == operand.sizes and self.offset == 0 and self.is_dense:
            return operand
        runs = operand.runs() or [(1, 0)]
        pitches = dense_strides([size for size, _ in runs])
        if len(runs) == 1:
            starts = [self.offset]
        elif self.offset == 0:
            starts = [0] * len(runs)
        elif isinstance(rest := self.offset, int) and isinstance(pitches[0], int) and pitches[0]:
            starts = []
            for pitch in pitches:
                start, rest = divmod(rest, pitch)  # type: ignore[operator]
                starts.append(start)
        else:
            return None
        reach, strides = list(starts), list[Size]()
        for size, stride in zip(self.sizes, self.strides):
            if size == 1 or stride == 0:
                strides.append(0)
                continue
            steps = (exact_quotient(stride, pitch) for pitch in pitches)
            run, step = next((run, step) for run, step in enumerate(steps) if step is not None)
            if run and not (isinstance(step, int) and step > 0):
                return None
            reach[run] += (size - 1) * step
            strides.append(step * runs[run][1])
        # An index that passes the end of its run would carry into the next one.
        for (size, _), last in zip(runs[1:], reach[1:]):
            if not (isinstance(spare := size - last, int) and spare > 0):
                return None
        offset = sum((start * stride for start, (_, stride) in zip(starts, runs)), operand.offset)
        return View(operand.buffer, self.sizes, tuple(strides), offset)


def memory_order(views: Sequence[View]) -> list[int] | None:
    """The axes from the outermost in memory to the innermost, for transposed views that all agree on that.

    The views have one rank, and broadcast ones have no say.
    """
    orders = set[tuple[int, ...]]()
    for view in (view for view in views if not view.repeats):
        axes = [axis for axis, size in enumerate(view.sizes) if size != 1]
        order = sorted(axes, key=lambda axis: -abs(hint(view.strides[axis])))
        if (
            order[-1:] == axes[-1:]
            or view.strides[order[-1]] != 1
            or hint(view.sizes[order[-1]]) < _SHORTEST_ROW
        ):
            return None
        orders.add((*(axis for axis in range(view.rank) if axis not in axes), *order))
    return list(orders.pop()) if len(orders) == 1 else None


def weight(sizes: Iterable[Size]) -> int:
    """A typical number of elements."""
    return math.prod(max(hint(size), 1) for size in sizes)


@dataclass(eq=False)
class Scalars:
    """A few integers or bools that live in registers, as shapes and counters do."""

    items: np.ndarray
    dtype: np.dtype

    @classmethod
    def of(cls, items: Any, dtype: np.dtype) -> Scalars:
        return cls(np.array(items, object), dtype)

    @property
    def sizes(self) -> Sizes:
        return self.items.shape

    @property
    def depth(self) -> int:
        return depth_of(self.items.flat)

    @property
    def constant(self) -> np.ndarray | None:
        return self.items.astype(self.dtype) if all(type(item) is int for item in self.items.flat) else None


class Formula(NamedTuple):
    """What one element is, as `function(*operands, *options)` of generated values."""

    function: Callable[..., Any]
    options: tuple[Hashable, ...] = ()
