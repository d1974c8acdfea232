"""TensorArrays and TensorLists. Their contents travel with the flow, as an `Array`, and handles go unused."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Dims, DType, Operation, Tensor, dtypes, merge_dims
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import Size, as_size, size_of, vector
from evergraph.runtime.backends.onnx.nodes import Array, Unsupported, value_of
from evergraph.runtime.backends.onnx.regions import Values
from evergraph.runtime.proved_shapes import common_dims


def _array(value: Tensor) -> Array:
    if not isinstance(value, Array):
        raise Unsupported("reads an array whose making does not convert")
    return value


def _sequence(b: Builder, kind: str, operands: Sequence[Tensor], dtype: DType, /, **attrs: object) -> Tensor:
    return b.output(b.node(kind, operands, **attrs), dtype, is_sequence=True)


def _held(dtype: DType) -> DType:
    """The dtype in which a sequence keeps elements. Only some can be split into one."""
    return dtype if dtype.size >= 4 or dtype.is_bool else dtypes.float32


def blank(b: Builder, size: Size, dtype: DType, element: Dims, has_one_shape: bool = True) -> Array:
    array = Array(b.refused("is a TensorArray or a list, and not a tensor", [], dtype).op, 0, dtypes.float32)
    array.dims, array.element_dtype = (), dtype
    array.items, array.count = (
        _sequence(b, "SequenceEmpty", [], _held(dtype), dtype=_held(dtype)),
        ops.constant(0),
    )
    array.places = ops.fill(vector([size]), -1)
    array.element, array.is_blank, array.has_one_shape = element, True, has_one_shape
    return array


def _with_room(b: Builder, array: Array, size: Tensor) -> Tensor:
    if not array.can_grow:
        return array.places
    more = ops.maximum(size - ops.size(array.places), 0)
    return ops.concat([array.places, ops.fill(more[None], -1)], 0)


def _extended(array: Array, element: Dims) -> Array:
    result = array.copy()
    result.element = (
        merge_dims(array.element, element) if array.is_blank else common_dims([array.element, element])
    )
    result.is_blank, result.stacked = False, None
    return result


def _placed(b: Builder, places: Tensor, indices: Tensor, new: Tensor) -> Tensor:
    old, at, given = map(value_of, (places, indices, new))
    if old is None or at is None or given is None or not ((at >= 0) & (at < len(old))).all():
        return b.emit("ScatterElements", places, indices, new, dims=places.dims)
    old = old.copy()
    old[at] = given
    return b.constant(old, places.dtype)


def write(b: Builder, flow: Tensor, index: Tensor, value: Tensor) -> Array:
    array = _array(flow)
    result = _extended(array, value.dims)
    value = b.with_dims(b.cast(value, array.items.dtype), result.element if array.is_blank else None)
    result.items = _sequence(b, "SequenceInsert", [array.items, value], array.items.dtype)
    result.places = _placed(b, _with_room(b, array, index + 1), index[None], array.count[None])
    result.count = array.count + 1
    return result


def _scatter(b: Builder, flow: Tensor, indices: Tensor, rows: Tensor) -> Array:
    array, rows = _array(flow), b.cast(rows, _array(flow).items.dtype)
    result = _extended(array, rows.dims and rows.dims[1:])
    result.count = array.count + size_of(rows, 0)
    needed = ops.reduce_max(ops.concat([indices, [-1]], 0)) + 1
    result.places = _placed(b, _with_room(b, array, needed), indices, ops.range(array.count, result.count))
    result.stacked = rows if array.is_blank else ops.concat([_stacked(b, array, rows[:0]), rows], 0)
    result.items = _sequence(b, "SplitToSequence", [result.stacked], rows.dtype, keepdims=0)
    return result


def _zeros(b: Builder, array: Array, *leading: int) -> Tensor:
    """Zeros of the elements' shape as far as it is known, for where there is no element to go by."""
    return ops.zeros([*leading, *(size or 0 for size in array.element or ())], array.items.dtype)


def _described(b: Builder, array: Array, value: Tensor, *leading: int | None) -> Tensor:
    """`value` with the elements' shape, in their own dtype."""
    twin = b.emit("Identity", value, dims=None if array.element is None else (*leading, *array.element))
    return b.cast(twin, array.element_dtype)


def _stacked(b: Builder, array: Array, nothing: Tensor) -> Tensor:
    """All items in the order of their writing, or `nothing` if there are none."""

    def joined() -> Tensor:
        if array.stacked is not None:
            return array.stacked
        return b.output(b.node("ConcatFromSequence", [array.items], axis=0, new_axis=1), array.items.dtype)

    if array.stacked is not None and array.stacked.op.type != "onnx.Loop":
        return array.stacked
    return regions.branch(b, array.count > 0, joined, lambda: nothing)


def _gather(b: Builder, array: Array, places: Tensor, like: Tensor | None = None) -> Tensor:
    nothing = _zeros(b, array, 0) if like is None else b.cast(like, array.items.dtype)[None][:0]
    rows = _stacked(b, array, nothing)

    def with_zeros() -> Tensor:
        # An index that was never written has the place -1, and gets zeros.
        spare = ops.zeros(ops.concat([[1], ops.shape(rows)[1:]], 0), rows.dtype)
        return ops.concat([rows, spare], 0)

    whole = regions.branch(b, ops.reduce_any(places < 0), with_zeros, lambda: rows)
    return _described(b, array, b.emit("Gather", whole, places), *(places.dims or (None,)))


def stack(b: Builder, flow: Tensor, like: Tensor | None = None) -> Tensor:
    """`like` has the shape of an element, in case none was written."""
    return _gather(b, _array(flow), _array(flow).places, like)


def _read(b: Builder, flow: Tensor, index: Tensor) -> Tensor:
    array = _array(flow)

    def item(place: Tensor) -> Tensor:
        if array.stacked is not None:
            return b.emit("Gather", array.stacked, place)
        return b.output(b.node("SequenceAt", [array.items, place]), array.items.dtype)

    def zeros() -> Tensor:
        first = ops.constant(0)
        return regions.branch(
            b, array.count > 0, lambda: ops.zeros_like(item(first)), lambda: _zeros(b, array)
        )

    place = ops.gather(array.places, index)
    if (places := value_of(array.places)) is not None and (places >= 0).all():
        return _described(b, array, item(place))
    return _described(b, array, regions.branch(b, place >= 0, lambda: item(place), zeros))


def _concat(b: Builder, flow: Tensor) -> Sequence[Tensor]:
    array = _array(flow)
    size = ops.size(array.places)

    def step(index: Tensor, now: Values) -> Values:
        item = _read(b, array, index)
        length = ops.shape(item, out_type=dtypes.int64)[0]
        return write(b, now[0], index, item), write(b, now[1], index, length)

    first = [blank(b, size, array.element_dtype, None, False), blank(b, size, dtypes.int64, ())]
    ordered, lengths = regions.repeat(b, size, first, step)
    items, rest = _array(ordered).items, array.element and array.element[1:]
    joined = regions.branch(
        b,
        size > 0,
        lambda: b.output(b.node("ConcatFromSequence", [items], axis=0), items.dtype),
        lambda: ops.zeros([0, *(each or 0 for each in rest or ())], items.dtype),
    )
    return b.with_dims(b.cast(joined, array.element_dtype), None if rest is None else (None, *rest)), stack(
        b, lengths
    )


# TensorArrays


@lowers("TensorArrayV3")
def _new(b: Builder, op: Operation) -> Sequence[Tensor]:
    attrs = op.attrs
    array = blank(
        b, as_size(op.inputs[0]), attrs["dtype"], attrs["element_shape"], attrs["identical_element_shapes"]
    )
    array.can_grow = attrs["dynamic_size"]
    return b.constant(0), array


@lowers("TensorArrayWriteV3")
def _array_write(b: Builder, op: Operation) -> Tensor:
    _, index, value, flow = op.inputs
    return write(b, flow, index, value)


@lowers("TensorArrayScatterV3")
def _array_scatter(b: Builder, op: Operation) -> Tensor:
    _, indices, rows, flow = op.inputs
    return _scatter(b, flow, indices, rows)


@lowers("TensorArraySplitV3")
def _array_split(b: Builder, op: Operation) -> Tensor:
    _, x, lengths, flow = op.inputs
    ends = ops.cumsum(lengths)

    def step(index: Tensor, now: Values) -> Values:
        return [write(b, now[0], index, x[ends[index] - lengths[index] : ends[index]])]

    return regions.repeat(b, ops.size(lengths), [flow], step)[0]


@lowers("TensorArrayReadV3")
def _array_read(b: Builder, op: Operation) -> Tensor:
    return _read(b, op.inputs[2], op.inputs[1])


@lowers("TensorArrayGatherV3")
def _array_gather(b: Builder, op: Operation) -> Tensor:
    array = _declared(op.inputs[2], op.attrs["element_shape"])
    return _gather(b, array, ops.gather(array.places, op.inputs[1]))


@lowers("TensorArrayConcatV3")
def _array_concat(b: Builder, op: Operation) -> Sequence[Tensor]:
    rest = op.attrs["element_shape_except0"]
    return _concat(b, _declared(op.inputs[1], None if rest is None else (None, *rest)))


@lowers("TensorArraySizeV3", "TensorListLength")
def _size(b: Builder, op: Operation) -> Tensor:
    return ops.size(_array(op.inputs[-1]).places)


def _declared(flow: Tensor, element: Dims) -> Array:
    array = _array(flow).copy()
    array.element = merge_dims(array.element, element)
    return array


# TensorLists


def _list_dims(b: Builder, shape: Tensor) -> Dims:
    return b.sizes.known_in(shape) if shape.rank == 1 else None


def _new_list(b: Builder, op: Operation, size: Size, shape: Tensor) -> Array:
    return blank(b, size, op.attrs["element_dtype"], _list_dims(b, shape), has_one_shape=False)


@lowers("TensorListReserve", "EmptyTensorList")
def _reserve(b: Builder, op: Operation) -> Tensor:
    return _new_list(b, op, as_size(op.inputs[1]) if op.type == "TensorListReserve" else 0, op.inputs[0])


@lowers("TensorListFromTensor")
def _from_tensor(b: Builder, op: Operation) -> Tensor:
    rows, shape = op.inputs
    return _scatter(b, _new_list(b, op, size_of(rows, 0), shape), ops.range(size_of(rows, 0)), rows)


@lowers("TensorListScatter", "TensorListScatterV2", "TensorListScatterIntoExistingList")
def _list_scatter(b: Builder, op: Operation) -> Tensor:
    if op.type.endswith("List"):
        flow, rows, indices = op.inputs
    else:
        rows, indices, shape, *size = op.inputs
        flow = _new_list(b, op, as_size(ops.maximum(size[0], 0)) if size else 0, shape)
    return _scatter(b, _growing(flow), indices, rows)


def _growing(flow: Tensor) -> Array:
    array = _array(flow).copy()
    array.can_grow = True
    return array


@lowers("TensorListSetItem")
def _set_item(b: Builder, op: Operation) -> Tensor:
    return write(b, *op.inputs)


@lowers("TensorListPushBack")
def _push_back(b: Builder, op: Operation) -> Tensor:
    array = _growing(op.inputs[0])
    return write(b, array, ops.size(array.places), op.inputs[1])


@lowers("TensorListGetItem")
def _get_item(b: Builder, op: Operation) -> Tensor:
    flow, index, shape = op.inputs
    return _read(b, _declared(flow, _list_dims(b, shape)), index)


@lowers("TensorListStack", "TensorListGather")
def _list_stack(b: Builder, op: Operation) -> Tensor:
    flow, *indices, shape = op.inputs
    array = _declared(flow, _list_dims(b, shape))
    return _gather(b, array, ops.gather(array.places, indices[0]) if indices else array.places)


@lowers("TensorListConcat", "TensorListConcatV2")
def _list_concat(b: Builder, op: Operation) -> Sequence[Tensor]:
    return _concat(b, op.inputs[0])
