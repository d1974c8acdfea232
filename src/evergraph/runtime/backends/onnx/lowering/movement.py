"""Shapes, fills, and ops that rearrange whole tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, apply_op, dtypes
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    Size,
    as_size,
    axis_of,
    known,
    length_of,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
    vector,
)
from evergraph.runtime.backends.onnx.nodes import INPUT, Unsupported, value_of


@lowers("Identity", "IdentityN", "Snapshot", "GuaranteeConst", "CheckNumerics", "EnsureShape", "DeepCopy")
def _identity(b: Builder, op: Operation) -> Sequence[Tensor]:
    return op.inputs


@lowers("Print", "StopGradient")
def _first(b: Builder, op: Operation) -> Tensor:
    return op.inputs[0]


@lowers("Shape", "Size")
def _measure(b: Builder, op: Operation) -> Tensor:
    measured = b.emit(op.type, op.inputs[0], dtype=dtypes.int64, dims=op.outputs[0].dims)
    # Shape rules try to evaluate sizes, and would each search the whole graph behind this op.
    op.inputs = [b.output(b.node(INPUT, []), op.inputs[0].dtype, op.inputs[0].dims)]
    return b.cast(measured, op.outputs[0].dtype)


@lowers("ShapeN")
def _shapes(b: Builder, op: Operation) -> list[Tensor]:
    return [ops.shape(x, out_type=op.outputs[0].dtype) for x in op.inputs]


@lowers("Rank")
def _rank(b: Builder, op: Operation) -> Tensor:
    return ops.size(ops.shape(op.inputs[0]))


@lowers("Reshape")
def _reshape(b: Builder, op: Operation) -> Tensor:
    x, shape = op.inputs[0], ops.reshape(op.inputs[1], [-1]) if op.inputs[1].rank != 1 else op.inputs[1]
    dims = b.sizes.known_in(shape)
    # A constant shape is easier on runtimes.
    if (found := op.outputs[0].dims) is not None and found.count(None) <= 1 and 0 not in found:
        if x.dims == found:
            return x
        return b.emit("Reshape", x, [-1 if size is None else size for size in found], dims=dims)
    return b.emit("Reshape", x, b.int64(shape), dims=dims, allowzero=1)


@lowers("ExpandDims")
def _expand_dims(b: Builder, op: Operation) -> Tensor:
    return b.emit("Unsqueeze", op.inputs[0], b.int64(ops.reshape(op.inputs[1], [1])))


@lowers("Squeeze")
def _squeeze(b: Builder, op: Operation) -> Tensor:
    (x,), axes = op.inputs, op.attrs["squeeze_dims"]
    listed = sorted({axis % x.rank if x.rank else axis for axis in axes})
    return b.emit("Squeeze", x, listed) if listed else b.emit("Squeeze", x)


@lowers("Transpose", "ConjugateTranspose")
def _transpose(b: Builder, op: Operation) -> Tensor:
    x, order = op.inputs[0], known(op.inputs[1], "permutation")
    dims = (None,) * len(order) if x.dims is None else tuple(x.dims[axis] for axis in order)
    if (source := b.source_of(x).op).type == "onnx.Transpose":
        x, order = source.inputs[0], [source.attrs["perm"][axis] for axis in order]
    return x if order == sorted(order) else b.emit("Transpose", x, dims=dims, perm=order)


@lowers("Fill", "BroadcastTo")
def _expand(b: Builder, op: Operation) -> Tensor:
    x, shape = op.inputs[::-1] if op.type == "Fill" else op.inputs
    shape = ops.reshape(shape, [-1])
    return b.emit("Expand", x, b.int64(shape), dims=b.sizes.known_in(shape))


@lowers("ZerosLike", "OnesLike")
def _fill_like(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    value = b"" if x.dtype is dtypes.string else op.type == "OnesLike"
    return ops.fill(ops.shape(x), b.constant(value, x.dtype))


@lowers("BroadcastArgs")
def _broadcast_args(b: Builder, op: Operation) -> Tensor:
    x, y = (ops.fill(shape, False) for shape in op.inputs)
    return ops.shape(x & y, out_type=op.outputs[0].dtype)


@lowers("Range")
def _range(b: Builder, op: Operation) -> Tensor:
    return b.emit("Range", *op.inputs)


@lowers("LinSpace")
def _linspace(b: Builder, op: Operation) -> Tensor:
    start, stop, count = op.inputs
    step = (stop - start) / b.cast(ops.maximum(count - 1, 1), start.dtype)
    return start + b.cast(ops.range(count), start.dtype) * step


@lowers("Tile")
def _tile(b: Builder, op: Operation) -> Tensor:
    x, multiples = op.inputs
    if x.rank == 0 or multiples.dims == (0,):
        return x
    counts = b.sizes.known_in(multiples)
    dims = counts and tuple(
        None if size is None or count is None else size * count
        for size, count in zip(x.dims or (None,) * len(counts), counts)
    )
    return b.emit("Tile", x, b.int64(ops.reshape(multiples, [-1])), dims=dims)


@lowers("Concat", "ConcatV2")
def _concat(b: Builder, op: Operation) -> Tensor:
    axis, parts = (op.inputs[0], op.inputs[1:]) if op.type == "Concat" else (op.inputs[-1], op.inputs[:-1])
    return b.emit("Concat", *parts, axis=axis_of(axis, op.outputs[0]))


@lowers("ParallelConcat")
def _parallel_concat(b: Builder, op: Operation) -> Tensor:
    return b.emit("Concat", *op.inputs, axis=0)


@lowers("Pack")
def _stack(b: Builder, op: Operation) -> Tensor:
    axis = op.attrs["axis"]
    parts = [ops.expand_dims(x, axis) for x in op.inputs]
    return parts[0] if len(parts) == 1 else b.emit("Concat", *parts, axis=axis)


@lowers("Unpack")
def _unstack(b: Builder, op: Operation) -> list[Tensor]:
    return [b.emit("Gather", op.inputs[0], at, axis=op.attrs["axis"]) for at in range(len(op.outputs))]


@lowers("Split", "SplitV")
def _split(b: Builder, op: Operation) -> Sequence[Tensor]:
    x, given = (op.inputs[1], op.inputs[0]) if op.type == "Split" else (op.inputs[0], op.inputs[2])
    axis, count = axis_of(given, x), len(op.outputs)
    if count == 1:
        return [x]
    if op.type == "Split":
        sizes = vector([size_of(x, axis) // count] * count)
    elif (value := value_of(sizes := b.cast(op.inputs[1], dtypes.int32))) is None or -1 in value:
        sizes = ops.where_v2(sizes < 0, size_of(x, axis) - ops.reduce_sum(sizes) - 1, sizes)
    return b.emit_several("Split", [x, b.int64(sizes)], [None] * count, axis=axis)


@lowers("Pad", "PadV2", "MirrorPad")
def _pad(b: Builder, op: Operation) -> Tensor:
    x, paddings, *filler = op.inputs
    if (value := value_of(paddings)) is not None and not value.any():
        return x
    if op.type != "MirrorPad":
        if x.dtype is dtypes.string:
            raise Unsupported("does not convert for strings")
        return b.emit("Pad", x, b.int64(ops.reshape(ops.transpose(paddings), [-1])), *filler)
    skips = int(op.attrs["mode"] == "REFLECT")
    if skips and x.dtype.is_floating:
        return b.emit("Pad", x, b.int64(ops.reshape(ops.transpose(paddings), [-1])), mode="reflect")
    for axis in range(length_of(paddings, "paddings")):
        if value is None or value[axis].any():
            before, after, size = as_size(paddings[axis, 0]), as_size(paddings[axis, 1]), size_of(x, axis)
            places = ops.range(-before, size + after)
            places = ops.where_v2(places < 0, skips - 1 - places, places)
            x = ops.gather(x, ops.where_v2(places < size, places, 2 * size - 1 - skips - places), axis=axis)
    return x


def _blocks(op: Operation) -> tuple[list[int], Tensor]:
    if op.type.endswith("ND"):
        return known(op.inputs[1], "block shape"), ops.cast(op.inputs[2], dtypes.int32)
    return [op.attrs["block_size"]] * 2, ops.cast(op.inputs[1], dtypes.int32)


@lowers("SpaceToBatch", "SpaceToBatchND")
def _space_to_batch(b: Builder, op: Operation) -> Tensor:
    x, (block, paddings) = op.inputs[0], _blocks(op)
    count, rank = len(block), rank_of(x)
    x = ops.pad(x, ops.pad(paddings, [[1, rank - count - 1], [0, 0]]))
    batch, *sizes = sizes_of(x)
    outer, rest = [size // step for size, step in zip(sizes, block)], sizes[count:]
    x = reshaped(x, batch, *(size for pair in zip(outer, block) for size in pair), *rest)
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), *range(2 * count + 1, rank + count)]
    return reshaped(ops.transpose(x, order), batch * math.prod(block), *outer, *rest)


@lowers("BatchToSpace", "BatchToSpaceND")
def _batch_to_space(b: Builder, op: Operation) -> Tensor:
    x, (block, crops) = op.inputs[0], _blocks(op)
    count, rank = len(block), rank_of(x)
    batch, *sizes = sizes_of(x)
    batch, whole = batch // math.prod(block), [size * step for size, step in zip(sizes, block)]
    pairs = [axis for at in range(count) for axis in (count + 1 + at, at)]
    x = ops.transpose(
        reshaped(x, *block, batch, *sizes), [count, *pairs, *range(2 * count + 1, rank + count)]
    )
    kept = [slice(as_size(crops[at, 0]), size - as_size(crops[at, 1])) for at, size in enumerate(whole)]
    return reshaped(x, batch, *whole, *sizes[count:])[(slice(None), *kept)]


@lowers("SpaceToDepth", "DepthToSpace")
def _depth_blocks(b: Builder, op: Operation) -> Tensor:
    step, is_last = op.attrs["block_size"], op.attrs["data_format"] == "NHWC"
    x = b.with_dims(op.inputs[0], (None,) * 4)
    x = x if is_last else ops.transpose(x, [0, 2, 3, 1])
    batch, height, width, depth = sizes_of(x)
    split: list[Size]
    if op.type == "SpaceToDepth":
        split = [height // step, step, width // step, step, depth]
        joined = [split[0], split[2], depth * step**2]
    else:
        split = [height, width, step, step, depth // step**2]
        joined = [height * step, width * step, split[4]]
    x = reshaped(ops.transpose(reshaped(x, batch, *split), [0, 1, 3, 2, 4, 5]), batch, *joined)
    return x if is_last else ops.transpose(x, [0, 3, 1, 2])


@lowers("InvertPermutation")
def _invert_permutation(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    return apply_op(
        "ScatterNd", [x[:, None], b.cast(ops.range(ops.size(x)), x.dtype), ops.shape(x, out_type=x.dtype)]
    )


@lowers("BroadcastGradientArgs")
def _broadcast_axes(b: Builder, op: Operation) -> list[Tensor]:
    ranks = [ops.size(each) for each in op.inputs]
    rank = ops.maximum(ranks[0], ranks[1])
    x, y = (ops.concat([ops.ones((rank - ops.size(each))[None], each.dtype), each], 0) for each in op.inputs)
    differ = ops.not_equal(ranks[0], ranks[1]) | ops.reduce_any(ops.not_equal(x, y))
    return [b.cast(ops.where(ops.equal(each, 1) & differ)[:, 0], each.dtype) for each in (x, y)]
