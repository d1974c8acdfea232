"""Slices and reversals."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.array.slice_keys import MASKS, index_items
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import known, length_of, rank_of, size_of

# Bounds that lie past either end of any axis.
_FAR = 2**62


@lowers("Slice")
def _slice(b: Builder, op: Operation) -> Tensor:
    x, begin, size = op.inputs[0], *map(b.int64, op.inputs[1:])
    if begin.dims == (0,):
        return x
    return b.emit("Slice", x, begin, ops.where_v2(size < 0, b.constant(_FAR), begin + size))


@lowers("StridedSlice")
def _strided_slice(b: Builder, op: Operation) -> Tensor:
    x, begin, end = op.inputs[0], *map(b.int64, op.inputs[1:3])
    strides = known(op.inputs[3], "strides")
    # Each bound is given as its position in `begin` or `end`.
    places = range(len(strides))
    items = index_items(places, places, strides, *(op.attrs[mask] for mask in MASKS))
    # Axes after the ellipsis count from the end, so no rank is needed.
    taking, giving = ([item for item in items if not isinstance(item, kind)] for kind in (type(None), int))
    taken = [(at if at < taking.index(...) else at - len(taking), item) for at, item in enumerate(taking)]
    slices = {axis: item for axis, item in taken if isinstance(item, slice) and item != slice(None, None, 1)}
    if slices:
        ends = [(item, _FAR if item.step > 0 else -_FAR) for item in slices.values()]
        starts = [b.constant(-far) if item.start is None else begin[item.start] for item, far in ends]
        stops = [b.constant(far) if item.stop is None else end[item.stop] for item, far in ends]
        steps = [item.step for item in slices.values()]
        x = b.emit("Slice", x, ops.stack(starts), ops.stack(stops), list(slices), steps)
    for axis, item in sorted(taken, key=lambda pair: -abs(pair[0])):
        if isinstance(item, int):
            x = b.emit("Gather", x, begin[item], axis=axis)
    new = [
        at if at < giving.index(...) else at - len(giving) for at, item in enumerate(giving) if item is None
    ]
    return b.emit("Unsqueeze", x, new) if new else x


@lowers("Reverse", "ReverseV2")
def _reverse(b: Builder, op: Operation) -> Tensor:
    x, axes = op.inputs
    if op.type == "Reverse":
        axes = b.constant([axis for axis, flips in enumerate(known(axes, "axes")) if flips])
    if not (count := length_of(axes, "axes")):
        return x
    return b.emit("Slice", x, [-1] * count, [-_FAR] * count, b.int64(axes), [-1] * count)


@lowers("ReverseSequence")
def _reverse_sequence(b: Builder, op: Operation) -> Tensor:
    # onnxruntime's own op gives zeros for a length of 0.
    x, lengths = op.inputs
    leading = [op.attrs["batch_dim"], op.attrs["seq_dim"]]
    order = leading + [axis for axis in range(rank_of(x)) if axis not in leading]
    steps, lengths = ops.range(size_of(x, leading[1])), b.cast(lengths, dtypes.int32)[:, None]
    places = ops.where_v2(steps < lengths, lengths - 1 - steps, steps)
    reversed_rows = ops.gather(ops.transpose(x, order), places, axis=1, batch_dims=1)
    return ops.transpose(reversed_rows, [order.index(axis) for axis in range(len(order))])


@lowers("Roll")
def _roll(b: Builder, op: Operation) -> Tensor:
    x, shifts, axes = op.inputs[0], *(ops.reshape(each, [-1]) for each in op.inputs[1:])
    for at, axis in enumerate(known(axes, "axes")):
        size = size_of(x, axis)
        x = ops.gather(
            x, (ops.range(size) - b.cast(shifts[at], dtypes.int32)) % ops.maximum(size, 1), axis=axis
        )
    return x
