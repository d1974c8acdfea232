"""Shapes and counters, worked out on polynomials so that a run does next to nothing for them."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph.ops.core.known import KERNEL_FAILURES, evaluate
from evergraph.runtime.backends.native import sizes
from evergraph.runtime.backends.native.builder import MOST_SCALARS, Declined, Tensor
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.routines import memory
from evergraph.runtime.backends.native.sizes import Size, at_most, choose, equal, less, product
from evergraph.runtime.backends.native.variables import Variable
from evergraph.runtime.backends.native.views import Scalars, View


def _in_dtype(c: Lowering, item: Size, dtype: np.dtype) -> Size:
    if dtype.kind == "b":
        return 1 - equal(item, 0)
    if dtype == np.int64 and isinstance(item, int):
        return (item + (1 << 63)) % (1 << 64) - (1 << 63)
    if dtype == np.int64 and not sizes.is_of_sizes(item):
        return item
    # Unwrapped, it stays comparable with other sizes. But a check after a write makes the run copy variables.
    if isinstance(item, int) or c.node in c.b.lessons or (item.depth and c.b.has_written):
        return sizes.opaque(item) if dtype == np.int64 else sizes.wrapped_to_int32(item)
    c.b.require(equal(sizes.wrapped_to_int32(item), item), lesson=c.node)
    return item


def _settled(c: Lowering, item: Size) -> Size:
    """A long computation is put into a register, so that those after it start afresh."""
    if not sizes.is_unwieldy(item):
        return item
    c.b.invoke(routine(memory.move), 0, symbol := c.b.symbol(sizes.hint(item)), item)
    return symbol.value


def _result(c: Lowering, items: Any, may_overflow: bool = True) -> Scalars:
    result = Scalars.of(items, c.dtype())
    c.b.require(result.items.size <= MOST_SCALARS and result.dtype.kind in "ib")
    exact = [_in_dtype(c, item, result.dtype) if may_overflow else item for item in result.items.flat]
    result.items.flat[:] = [_settled(c, item) for item in exact]
    return result


def _sizes_of(value: Any) -> tuple[Size, ...]:
    if not isinstance(value, Tensor):
        raise Declined
    return value.sizes


@lowers("Shape", "ShapeN")
def _shape(c: Lowering, *values: Any) -> list[Scalars]:
    return [_result(c, _sizes_of(value)) for value in values]


@lowers("VariableShape")
def _variable_shape(c: Lowering, variable: Any) -> Scalars:
    c.b.require(isinstance(variable, Variable))
    return _result(c, variable.view().sizes)


@lowers("Size")
def _size(c: Lowering, value: Any) -> Scalars:
    return _result(c, product(_sizes_of(value)))


@lowers("Rank")
def _rank(c: Lowering, value: Any) -> Scalars:
    return _result(c, len(_sizes_of(value)))


def _operands(c: Lowering, values: tuple[Any, ...]) -> list[np.ndarray]:
    """As polynomials, if they are that already or are single numbers."""
    c.b.require(all(isinstance(value, Tensor) and value.dtype.kind in "ib" for value in values))
    c.b.require(
        any(isinstance(value, Scalars) for value in values) or not any(value.sizes for value in values)
    )
    c.b.require(all(isinstance(v, Scalars) or not v.sizes or v.constant is not None for v in values))
    return [c.b.items(value) for value in values]


def _divided(c: Lowering, x: Size, y: Size) -> Size:
    c.b.require(1 - equal(y, 0))
    return sizes.floor_quotient(x, y)


# Those whose results may not fit their dtype, and the others.
_GROWING: dict[str, Callable[..., Size]] = {
    "Add": operator.add,
    "AddV2": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Cast": lambda x: x,
}
_BOUNDED: dict[str, Callable[..., Size]] = {
    "Maximum": sizes.larger,
    "Minimum": sizes.smaller,
    "Less": less,
    "LessEqual": at_most,
    "Greater": lambda x, y: less(y, x),
    "GreaterEqual": lambda x, y: at_most(y, x),
    "Equal": equal,
    "NotEqual": lambda x, y: 1 - equal(x, y),
    "LogicalAnd": operator.mul,
    "LogicalOr": sizes.larger,
    "LogicalNot": lambda x: 1 - x,
    "Select": choose,
    "SelectV2": choose,
}


@lowers(*_GROWING, *_BOUNDED, "FloorDiv", "FloorMod", first=True)
def _arithmetic(c: Lowering, *values: Any) -> Scalars:
    operands, op_type = _operands(c, values), c.node.type
    shapes = {each.shape for each in operands}
    c.b.require(len(shapes - {(), (1,)}) <= 1 and c.dtype().kind in "ib")
    c.b.require(
        op_type != "Select"
        or (operands[1].shape == operands[2].shape and operands[0].shape in ((), operands[1].shape))
    )
    rules: dict[str, Callable[..., Size]] = {
        "FloorDiv": functools.partial(_divided, c),
        "FloorMod": lambda x, y: x - y * _divided(c, x, y),
    }
    rule = (_GROWING | _BOUNDED | rules)[op_type]
    return _result(c, np.frompyfunc(rule, len(operands), 1)(*operands), op_type in (*_GROWING, "FloorDiv"))


_REDUCTIONS = {
    "Prod": "Mul",
    "Sum": "Add",
    "Max": "Maximum",
    "Min": "Minimum",
    "All": "Mul",
    "Any": "Maximum",
}


@lowers(*_REDUCTIONS, first=True)
def _reduction(c: Lowering, x: Any, axes: Any) -> Scalars:
    c.b.require(isinstance(x, Scalars) and x.items.size > 0)
    listed = tuple({c.b.axis(int(axis), x.items.ndim) for axis in c.b.fixed(axes).flat})
    items, combine = x.items, np.frompyfunc((_GROWING | _BOUNDED)[_REDUCTIONS[c.node.type]], 2, 1)
    for axis in listed:
        items = combine.reduce(items, axis, keepdims=True)
    return _result(
        c, items if c.attrs["keep_dims"] else items.squeeze(listed), c.node.type in ("Prod", "Sum")
    )


# Ops that only move elements, each with the inputs that those come from.
_MOVED = {
    **dict.fromkeys(
        ("StridedSlice", "Slice", "Unpack", "Gather", "GatherV2", "SplitV", "ReverseV2"), slice(1)
    ),
    **dict.fromkeys(("Reshape", "ExpandDims", "Squeeze", "Transpose", "Snapshot"), slice(1)),
    "Split": slice(1, 2),
    "Pack": slice(None),
    "ConcatV2": slice(-1),
    "Concat": slice(1, None),
    "DynamicStitch": None,
}


@lowers(*_MOVED, first=True)
def _moved(c: Lowering, *values: Any) -> list[Scalars]:
    """The op's own kernel moves positions in a list of the polynomials."""
    positions = range(len(values))[_MOVED[c.node.type] or slice(len(values) // 2, None)]
    c.b.require(c.dtype().kind == "i")
    arrays: list[Any] = [
        None if index in positions else c.b.fixed(value) for index, value in enumerate(values)
    ]
    pool: list[Size] = [0]
    for index, items in zip(positions, _operands(c, tuple(values[index] for index in positions))):
        arrays[index] = np.arange(len(pool), len(pool) + items.size, dtype=c.dtype()).reshape(items.shape)
        pool += items.flat
    try:
        results = evaluate(c.node, c.node.op, arrays)
    except KERNEL_FAILURES:
        raise Declined from None
    return [_result(c, np.array(pool, object)[each], False) for each in results]


def _only_undoes_broadcast(c: Lowering) -> bool:
    """Whether the axes only go to sums that are then reshaped, so that one of size 1 makes no difference."""
    for axes in c.node.outputs:
        for total in c.reads[axes]:
            if not total or total.type != "Sum" or total.inputs[0] is axes:
                return False
            if any(not user or user.type != "Reshape" for user in c.reads[total.outputs[0]]):
                return False
    return True


@lowers("BroadcastGradientArgs")
def _stretched_axes(c: Lowering, first: Any, second: Any) -> list[Scalars]:
    shapes = [tuple(c.b.sizes(value)) for value in (first, second)]
    if shapes[0] == shapes[1]:
        return [_result(c, [])] * 2
    whole = c.b.broadcast_sizes(shapes)
    shapes = [(1,) * (len(whole) - len(shape)) + shape for shape in shapes]
    if first.sizes == second.sizes and all((a == 1) == (b == 1) for a, b in zip(*shapes)):
        return [_result(c, [])] * 2
    if not _only_undoes_broadcast(c):
        for size in whole:
            if not isinstance(size, int):
                c.b.require(1 - equal(size, 1))
    elif first.sizes == second.sizes:
        c.b.require(1 - product(map(equal, *shapes)))
    return [_result(c, [axis for axis, size in enumerate(shape) if size == 1]) for shape in shapes]


@lowers("ConcatOffset")
def _concat_offsets(c: Lowering, axis: Any, *shapes: Any) -> list[Scalars]:
    listed = [c.b.sizes(shape) for shape in shapes]
    c.b.require(len(set(map(len, listed))) == 1)
    along, start, offsets = c.b.axis(axis, len(listed[0])), 0, []
    for shape in listed:
        offsets.append(_result(c, [start if each == along else 0 for each in range(len(shape))]))
        start += shape[along]  # type: ignore[assignment]
    return offsets


@lowers("Range")
def _range(c: Lowering, start: Any, limit: Any, delta: Any) -> View:
    b, dtype = c.b, c.dtype()
    first, step = b.size(start), b.size(delta)
    b.require(isinstance(step, int) and step != 0 and dtype.kind == "i")
    assert isinstance(step, int)
    # Bounds so far apart that their difference wraps around are left to the kernel.
    ordered = (first, b.size(limit))[:: 1 if step > 0 else -1]
    b.require(at_most(*ordered))
    span = b.natural(ordered[1] - ordered[0])
    counts = b.counting(sizes.floor_quotient(span + abs(step) - 1, abs(step)), dtype)
    return counts if first == 0 and step == 1 else b.map(_stepped, counts, delta, start)


def _stepped(count: Any, step: Any, start: Any) -> Any:
    return count * step + start


@lowers("Assert")
def _assert(c: Lowering, condition: Any, *_: Any) -> list[Any]:
    c.b.require(c.b.size(condition))
    return []


@lowers("EnsureShape")
def _ensure_shape(c: Lowering, x: Any) -> Any:
    if (dims := c.attrs["shape"]) is not None:
        c.b.require(len(dims) == len(_sizes_of(x)))
        c.b.same_sizes(x.sizes, [size if wanted is None else wanted for wanted, size in zip(dims, x.sizes)])
    return x
