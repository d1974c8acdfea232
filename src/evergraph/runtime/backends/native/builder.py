"""The few operations that all ops are lowered to. Each lands as early as its operands allow."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from evergraph.runtime.backends.native.llvm.function import Function, Routine, Target, routine
from evergraph.runtime.backends.native.llvm.kinds import KINDS
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines import indices, loops, machine, memory, transposing
from evergraph.runtime.backends.native.routines.conventions import MOST_ELEMENTS
from evergraph.runtime.backends.native.routines.memory import Start
from evergraph.runtime.backends.native.sizes import Size, Symbol, depth_of, equal, hint, is_size, product
from evergraph.runtime.backends.native.steps import Allocate, Invoke, Map, Repeat, Rows, Step, Store, Sweep
from evergraph.runtime.backends.native.views import (
    Buffer,
    Constant,
    Counting,
    Formula,
    Scalars,
    Sizes,
    View,
    memory_order,
    weight,
)
from evergraph.runtime.program import Node

S = TypeVar("S", bound=Step)
T = TypeVar("T")
Tensor = View | Scalars
INT64 = np.dtype(np.int64)
MOST_SCALARS = 32
_MOST_AXES, _MOST_UNROLLED, _MOST_CLEARED, _LEAST_TRANSPOSED = 12, 4, 1 << 16, 1 << 14
# A sum of more elements than this is cut into parts, for threads and for its rounding.
_PART_ELEMENTS, _MOST_PARTS = 1 << 14, 64
# Lessons for a whole plan: its writes are too large to take back, and few compilations are left for it.
NO_RISKS_AFTER_WRITES, NO_DENSITIES = "no risks after writes", "no densities"


class Declined(Exception):
    """This op is left to its Python kernel, which also has the words for its errors."""


class Unsupported(Exception):
    """The whole plan is left to the Python back end."""


class Learned(Exception):
    """A guess was wrong, so lowering starts again with the lesson in `args`."""


@dataclass(eq=False)
class Region:
    """The top level up to the first write, what follows that, or a loop."""

    steps: list[Step]
    loop: Repeat | None = None
    # Those of the steps that are being added.
    conditions: tuple[Size, ...] = ()
    phase: int = 0
    # What is checked or made already, each with its conditions.
    known: dict[Hashable, tuple[tuple[Size, ...], Any]] = field(default_factory=dict)


def same(x: Value) -> Value:
    return x


def converted(x: Value, dtype: np.dtype) -> Value:
    return x.to(KINDS[dtype])


@functools.lru_cache(maxsize=4096)
def examined(formula: Formula, dtypes: tuple[np.dtype, ...]) -> tuple[np.dtype, int] | None:
    """The dtype of a formula's result and the number of its instructions. None if it does not take these."""
    function = Function(Target("", "", "", 16, 16), str)
    try:
        result = formula.function(*(function.number(0, KINDS[each]) for each in dtypes), *formula.options)
    except NotImplementedError:
        return None
    return next(dtype for dtype, kind in KINDS.items() if kind == result.kind), len(function.lines)


class Builder:
    def __init__(self, target: Target, lessons: set[object]) -> None:
        self.target, self.lessons = target, lessons
        self.regions = [Region([])]
        self.node: Node | None = None
        # The objects whose addresses the steps hold.
        self.kept: list[object] = []
        # The depth of the deepest check since this was last cleared.
        self.checked_depth = 0
        # For operands of products, the largest share of their elements that was seen not to be zero.
        self.densities: dict[Buffer, float] = {}
        self._numbers: dict[tuple[np.dtype, bytes], View] = {}
        self._lenient: set[Node | None] = set()

    # Places

    @property
    def depth(self) -> int:
        return len(self.regions) - 1

    @property
    def has_written(self) -> bool:
        return self.depth > 0 and self.regions[1].loop is None

    @property
    def may_risk_miss(self) -> bool:
        """Whether a faster way that can miss may be taken here, where another way cannot miss."""
        return not (self.has_written and NO_RISKS_AFTER_WRITES in self.lessons)

    def is_made_here(self, sizes: Iterable[Size]) -> bool:
        """Whether one of them depends on the present region."""
        return depth_of(sizes) >= self.depth

    @contextlib.contextmanager
    def outside_loop(self) -> Iterator[None]:
        """Add steps just before the loop that is being lowered."""
        inside = self.regions.pop()
        try:
            yield
        finally:
            self.regions.append(inside)

    def is_deeper(self, size: Size) -> bool:
        return depth_of([size]) > self.depth

    def placed(self, step: S, makes: Iterable[Symbol] = ()) -> S:
        """A step of the present region that is not yet among its steps."""
        region = self.regions[-1]
        step.conditions, step.phase, step.node = region.conditions, region.phase, self.node
        step.region, step.loop = region.steps, region.loop
        for symbol in makes:
            symbol.makers.append(step)
        return step

    def add(self, step: S, makes: Iterable[Symbol] = ()) -> S:
        self.regions[-1].steps.append(self.placed(step, makes))
        return step

    @contextlib.contextmanager
    def under(self, conditions: tuple[Size, ...]) -> Iterator[None]:
        region = self.regions[-1]
        before, region.conditions = region.conditions, conditions
        try:
            yield
        finally:
            region.conditions = before

    @contextlib.contextmanager
    def hoisted(self, depth: int) -> Iterator[None]:
        """Add steps that need nothing deeper than `depth` outside the loops and writes that do not matter."""
        regions, conditions = self.regions, self.regions[-1].conditions
        level = len(regions) - 1
        while level > depth and (not conditions or (not regions[level].loop and not depth_of(conditions))):
            level -= 1
            conditions = regions[level].conditions if regions[level + 1].loop else conditions
        self.regions = regions[: level + 1]
        try:
            with self.under(conditions):
                yield
        finally:
            self.regions = regions

    def recall(self, key: Hashable) -> Any:
        """What was remembered under `key` at a place that every run passes before this one, or None."""
        for region in self.regions:
            conditions, value = region.known.get(key, ((), None))
            if value is not None and all(each in region.conditions for each in conditions):
                return value
        return None

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if (value := self.recall(key)) is None:
            self.regions[-1].known[key] = self.regions[-1].conditions, (value := make())
        return value

    def symbol(self, hint: int = 32, is_size: bool = False) -> Symbol:
        return Symbol(self.depth, hint, is_size, bool(self.regions[-1].conditions))

    def buffer(self, dtype: np.dtype) -> Buffer:
        return Buffer(dtype, self.depth, self.regions[-1].loop)

    def invoke(
        self, routine: Routine, *operands: Size | Symbol | Routine, writes: View | None = None, **traits: Any
    ) -> Invoke:
        """Unless it `writes` to a buffer of its own making, it always runs."""
        makes = [each for each in operands if isinstance(each, Symbol)]
        makes += [writes.buffer.address_symbol] if writes else []
        step = self.add(Invoke(routine, list(operands), **traits), makes)
        if self.node in self._lenient:
            step.lesson = self.node
        step.is_needed = step.can_miss or step.calls or not makes
        return step

    def address_of(self, thing: object) -> int:
        self.kept.append(thing)
        return id(thing)

    # Checks. One that fails in a run hands the run to the Python back end.

    def decline_after_miss(self) -> None:
        """For an op whose kernel takes inputs that its checks here refuse. Those might come in every run."""
        self.require(self.node not in self.lessons)
        self._lenient.add(self.node)

    def check(self, check: Routine, *operands: Size, **traits: Any) -> None:
        with self.hoisted(depth_of(operands)):
            self.checked_depth = max(self.checked_depth, self.depth)
            self.once((check, *operands), lambda: self.invoke(check, *operands, can_miss=True, **traits))

    def require(self, condition: Size | bool, lesson: object = None) -> None:
        if not isinstance(condition, int):
            self.check(routine(machine.check), condition, lesson=lesson)
        elif not condition:
            raise Declined

    def same_size(self, first: Size, second: Size, lesson: object = None) -> Size:
        if first != second:
            self.require(equal(first, second), lesson)
        is_better = isinstance(second, int) or depth_of([second]) < depth_of([first])
        return second if is_better else first

    def same_sizes(self, first: Sequence[Size], second: Sequence[Size]) -> Sizes:
        self.require(len(first) == len(second))
        return tuple(map(self.same_size, first, second))

    def checked_sizes(self, sizes: Iterable[Size]) -> Sizes:
        """Numbers from the graph, as the sizes of a new tensor."""
        self.require(len(sizes := tuple(sizes)) <= _MOST_AXES)
        fixed = [size for size in sizes if isinstance(size, int)]
        self.require(min(fixed, default=0) >= 0 and weight(fixed) <= MOST_ELEMENTS)
        if len(fixed) < len(sizes):
            self.check(routine(memory.check_sizes), *sizes)
        return sizes

    def check_indices(self, values: View, limit: Size, lowest: int = 0) -> None:
        """`values` is a vector in memory."""
        if (known := values.constant) is not None and known.size and isinstance(limit, int):
            self.require(bool(lowest <= known.min() and known.max() < limit))
            return
        operands = values.address, values.sizes[0], values.byte_strides[0], lowest, limit
        check = routine(indices.check_range, KINDS[values.dtype])
        # A variable's address says nothing of when it is read.
        with self.hoisted(max(values.depth, depth_of([limit]))):
            self.once(
                (check, values, lowest, limit),
                lambda: self.invoke(check, *operands, can_miss=True, work=weight(values.sizes)),
            )

    # Tensors

    def constant(self, array: Any, dtype: np.dtype | None = None) -> View:
        array = np.asarray(array, dtype)
        if array.ndim == 0 and (known := self._numbers.get((array.dtype, array.tobytes()))):
            return known
        # A constant that repeats one value is stored as a broadcast.
        distinct = array[tuple(slice(1) if not stride else slice(None) for stride in array.strides) or ...]
        self.kept.append(distinct := np.require(distinct, requirements=["C", "A"]))
        view = View.dense(Constant(distinct), distinct.shape).broadcast(array.shape)
        return view if array.ndim else self._numbers.setdefault((array.dtype, array.tobytes()), view)

    def counting(self, count: Size, dtype: np.dtype = INT64) -> View:
        return self.map(same, View(Counting(dtype), (count,), (1,)))

    def view(self, value: Any) -> View:
        if isinstance(value, View):
            return value
        if not isinstance(value, Scalars):
            raise Declined
        if (array := value.constant) is not None:
            return self.constant(array)

        def stored() -> View:
            result = self.new(value.dtype, value.sizes)
            store = routine(machine.store_numbers, KINDS[value.dtype])
            self.invoke(store, result.address, *value.items.flat, writes=result)
            return result

        with self.hoisted(value.depth):
            return self.once((value.dtype, value.sizes, *value.items.flat), stored)

    def number(self, size: Size, dtype: np.dtype) -> View:
        """A scalar tensor."""
        if isinstance(size, int):
            return self.constant(np.int64(size).astype(dtype))
        return self.map(converted, self.view(Scalars.of(size, INT64)), options=(dtype,))

    def items(self, value: Any) -> np.ndarray:
        """The elements of a small tensor of integers or bools, as sizes."""
        if isinstance(value, Scalars):
            return value.items
        is_few = (
            isinstance(value, View) and isinstance(value.elements, int) and value.elements <= MOST_SCALARS
        )
        self.require(is_few and value.dtype.kind in "iub" and all(type(size) is int for size in value.sizes))
        if (array := value.constant) is not None:
            return array.astype(np.int64).astype(object)

        def loaded() -> np.ndarray:
            symbols = [self.symbol(is_size=value.dtype.kind != "i") for _ in range(value.elements)]
            load = routine(machine.load_numbers, KINDS[value.dtype])
            self.invoke(load, self.dense(value).address, *symbols)
            return np.array([symbol.value for symbol in symbols], object).reshape(value.sizes)

        with self.hoisted(value.depth):
            return self.once(("items", value), loaded)

    def sizes(self, value: Any) -> list[Size]:
        """Of a vector."""
        self.require((items := self.items(value)).ndim == 1)
        return list(items)

    def size(self, value: Any) -> Size:
        """Of a scalar."""
        self.require((items := self.items(value)).ndim == 0)
        return items[()]  # type: ignore[return-value]

    def fixed(self, value: Any) -> np.ndarray:
        """The value of a constant, such as an axis."""
        if (array := value.constant if isinstance(value, Tensor) else None) is None:
            raise Declined
        return array

    def axis(self, value: Any, rank: int) -> int:
        axis = np.asarray(value) if isinstance(value, int) else self.fixed(value)
        self.require(axis.size == 1 and axis.ndim <= 1 and -rank <= axis.item() < rank)
        return int(axis.item() % rank)

    def new(self, dtype: np.dtype, sizes: Iterable[Size], zeros: bool = False) -> View:
        result = View.dense(self.buffer(dtype), sizes)
        # Threads share the clearing of a large buffer.
        is_large = weight(result.sizes) > _MOST_CLEARED
        start = Start.ZEROS if zeros and not is_large else Start.ANYTHING
        self.add(Allocate(result, start), [result.buffer.address_symbol])
        if zeros and is_large:
            self.assign(result, self.constant(0, dtype))
        return result

    def new_like(self, views: Sequence[View], sizes: Sequence[Size]) -> View:
        """Transposed in memory as the views are, which are to be copied into it."""
        order = memory_order(views) or list(range(len(sizes)))
        return self.new(views[0].dtype, [sizes[axis] for axis in order]).permuted(np.argsort(order).tolist())

    def changeable(self, source: View) -> View:
        """A copy to write to. It costs nothing if this is the last use of `source`."""
        source = self.dense(source)
        result = View.dense(self.buffer(source.dtype), source.sizes)
        self.add(Allocate(result, Start.DONOR, source), [result.buffer.address_symbol])
        return result

    def store(self, *stores: Store, **options: Any) -> Sweep:
        self.require(stores[0].target.rank <= _MOST_AXES)
        return self.add(Sweep(stores, **options), [each.target.buffer.address_symbol for each in stores])

    def assign(self, target: View, value: View, how: loops.How | None = None) -> None:
        self.store(Store(target, value.broadcast(target.sizes), how))

    def lazy(self, formula: Formula, operands: Sequence[View], sizes: Sizes, rows: Rows | None = None) -> Map:
        """A formula of operands that have those sizes. It is not yet among the steps."""
        found = examined(formula, tuple(each.dtype for each in operands))
        if found is None or len(sizes) > _MOST_AXES:
            raise Declined
        result = View.dense(buffer := self.buffer(found[0]), sizes)
        buffer.formula = self.placed(Map(result, formula, tuple(operands), rows), [buffer.address_symbol])
        return buffer.formula

    def _computed(self, step: Map) -> View:
        self.regions[-1].steps.append(step)
        return step.result

    def broadcast_sizes(self, shapes: Iterable[Sizes]) -> Sizes:
        """A size that only a run knows is taken not to be 1, unless the other one is."""
        result: Sizes = ()
        for sizes in shapes:
            if sizes != result:
                rank = max(len(sizes), len(result))
                pairs = zip((1,) * (rank - len(result)) + result, (1,) * (rank - len(sizes)) + sizes)
                result = tuple(a if b == 1 else b if a == 1 else self.same_size(a, b) for a, b in pairs)
        return result

    def map(self, function: Callable[..., Any], *values: Any, options: tuple[Hashable, ...] = ()) -> View:
        """An elementwise formula of operands that broadcast."""
        views = [self.view(value) for value in values]
        sizes = self.broadcast_sizes(view.sizes for view in views)
        views = [view.broadcast(sizes) for view in views]
        # The result of transposed operands is transposed too, so that the loop reads adjacent elements.
        if order := memory_order(views):
            result = self.map(function, *(view.permuted(order) for view in views), options=options)
            return result.permuted(np.argsort(order).tolist())
        # What is the same all along an axis is computed once.
        distinct = tuple(
            1 if all(view.strides[axis] == 0 for view in views) else size for axis, size in enumerate(sizes)
        )
        operands = views if distinct == sizes else [view._replace(sizes=distinct) for view in views]
        return self._computed(self.lazy(Formula(function, options), operands, distinct)).broadcast(sizes)

    def copy(self, view: View) -> View:
        return self._computed(self.lazy(Formula(same), [view], view.sizes))

    def dense(self, view: View) -> View:
        if view.is_dense:
            return view
        with self.hoisted(view.depth):
            return self.once(("dense", view), lambda: self._transposed(view) or self.copy(view))

    def _transposed(self, view: View) -> View | None:
        """A dense copy of large transposed matrices, which a fused loop would read an element at a time."""
        if (
            len(runs := view.runs()) not in (2, 3)
            or view.dtype.kind != "f"
            or weight(view.sizes) < _LEAST_TRANSPOSED
        ):
            return None
        (count, apart), (rows, step), (columns, stride) = [(1, 0), *runs][-3:]
        if step != 1 or stride == 0 or not all(type(size) is int and size >= 8 for size in (rows, columns)):
            return None
        result, size = self.new(view.dtype, view.sizes), view.dtype.itemsize
        operands = result.address, view.address, count, rows, columns, apart * size, stride * size
        kernel = routine(transposing.transpose, KINDS[view.dtype])
        self.invoke(kernel, *operands, writes=result, work=weight(view.sizes) // 4)
        return result

    def reshape(self, view: View, sizes: Sequence[Size]) -> View:
        """The numbers of elements must be equal."""
        if (result := view.reshaped(sizes) or self.dense(view).reshaped(sizes)) is None:
            raise Declined
        return result

    def flat(self, view: View) -> View:
        return self.reshape(view, [view.elements])

    def rows_of(self, table: View, rows: Rows) -> View:
        """Rows of a dense table of three axes, along the middle one. The indices must have been checked."""
        outer, limit, inner = table.sizes
        sizes = (outer, rows.indices.sizes[0], inner)
        operand = View(table.buffer, sizes, (limit * inner, inner, 1), table.offset)
        return self._computed(self.lazy(Formula(same), [operand], sizes, rows))

    def reduce(self, how: loops.How, x: View, axes: Iterable[int]) -> View:
        """The reduced axes are kept, with size 1."""
        return self.reduce_each(how, [x], axes)[0]

    def reduce_each(self, how: loops.How, views: Sequence[View], axes: Iterable[int]) -> list[View]:
        """Several tensors of the same sizes and dtype, in one loop."""
        sizes, dtype = views[0].sizes, views[0].dtype
        if not (axes := [axis for axis in axes if sizes[axis] != 1]):
            return list(views)
        if order := memory_order(views):
            results = self.reduce_each(how, [view.permuted(order) for view in views], map(order.index, axes))
            return [result.permuted(np.argsort(order).tolist()) for result in results]
        kept = tuple(1 if axis in axes else size for axis, size in enumerate(sizes))
        if isinstance(count := product(sizes[axis] for axis in axes), int) and 0 < count <= _MOST_UNROLLED:
            return [self._unrolled(how, view, axes) for view in views]
        reduced, parts = weight(sizes[axis] for axis in axes), 1
        if reduced > 2 * _PART_ELEMENTS or weight(sizes[: min(axes)]) == 1:
            wanted = min(weight(sizes) // _PART_ELEMENTS, reduced // 32, _MOST_PARTS)
            parts = 1 << max(wanted.bit_length() - 1, 0)
        # Threads must not write to one line of the cache.
        apart = product(kept) + (16 if parts > 1 else 0)
        whole = self.new(dtype, (len(views), parts, apart), zeros=how == "sum")
        if how != "sum":
            self.assign(whole, self.constant(loops.identity_of(how, KINDS[dtype]), dtype))
        totals = (
            View.dense(whole.buffer, kept).with_axis(0, parts, apart).with_axis(0, len(views), parts * apart)
        )
        stores = [Store(totals.at(0, n).at(0, 0).broadcast(sizes), x, how) for n, x in enumerate(views)]
        self.store(*stores, parts=parts, part_stride=apart)
        totals = self.reduce(how, totals, [1]).at(1, 0)
        return [totals.at(0, number) for number in range(len(views))]

    def _unrolled(self, how: loops.How, x: View, axes: list[int]) -> View:
        """A reduction of a few elements, as a formula that other loops can take in."""
        cells = [x]
        for axis in axes:
            cells = [cell.sliced(axis, index, 1) for cell in cells for index in range(hint(x.sizes[axis]))]
        return self.map(loops.combined, *cells, options=(how,))

    def natural(self, size: Size) -> Size:
        """A number that must not be negative."""
        return size if is_size(size) else self.checked_sizes([size])[0]

    def like(self, size: Size) -> Symbol:
        """A new symbol for sizes about as large."""
        return self.symbol(max(hint(size), 1), is_size=True)
