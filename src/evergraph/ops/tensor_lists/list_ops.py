"""The TensorList ops."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch

from evergraph.graph import Dims, DType, Operation, Tensor, merge_dims
from evergraph.ops.control_flow.tensor_array_storage import join, rows
from evergraph.ops.core import (
    PURE,
    Ints,
    Value,
    define_op,
    known_dims,
    require,
    same_shape,
    scalar_shape,
    with_rank,
)
from evergraph.ops.core.definition import K
from evergraph.ops.tensor_lists.gradients import GRADIENTS
from evergraph.ops.tensor_lists.storage import TensorList, merged, paged, unset

# The ops that make a list, with the input that holds its element shape.
_MAKERS = {
    "EmptyTensorList": 0,
    "TensorListReserve": 0,
    "TensorListFromTensor": 1,
    "TensorListSplit": 1,
    "TensorListScatter": 2,
    "TensorListScatterV2": 2,
}
_PASSING_ON = {"Identity", "Enter", "Switch"} | {
    f"TensorList{verb}" for verb in ("SetItem", "PushBack", "PopBack", "Resize", "ScatterIntoExistingList")
}


def _stated_dims(shape: Tensor) -> Dims:
    """A scalar, which must be -1, stands for an unknown rank."""
    return known_dims(shape) if shape.rank == 1 else None


def _element_dims(reader: Operation, shape: Tensor | None = None) -> Dims:
    """What the op that made a list, and the `shape` that its reader takes, say of its elements."""
    maker = reader.inputs[0].op if not reader.inputs[0].is_eager else reader
    while maker.type in _PASSING_ON and maker is not reader:
        maker = maker.inputs[0].op
    stated = None if shape is None else _stated_dims(shape)
    if maker.type not in _MAKERS:
        return stated
    held = maker.attrs["element_dtype"]
    if (wanted := reader.attrs.get("element_dtype", held)) is not held:
        raise ValueError(f"Expected list with element dtype {wanted.name} but got one with {held.name}")
    return merge_dims(_stated_dims(maker.inputs[_MAKERS[maker.type]]), stated)


def _dims(shape: np.ndarray) -> Dims:
    if shape.ndim == 0:
        require(shape == -1, "The only valid scalar shape tensor is the fully unknown shape specified as -1.")
        return None
    require(shape.ndim == 1 and shape.min(initial=0) >= -1, "Invalid element_shape: {}", shape.tolist())
    return tuple(None if size < 0 else size for size in shape.tolist())


def _read(source: TensorList, items: Sequence[Value], shape: np.ndarray, device: torch.device) -> list[Value]:
    """`items`, with zeros for those that were not set. All must have one shape."""
    shapes = {tuple(item.shape) for item in items if item is not None}
    dims = functools.reduce(merged, shapes, source.check_shape(_dims(shape)))
    return [source.zeros(dims, device) if item is None else item for item in items]


def _stacked(source: TensorList, items: Sequence[Value], shape: np.ndarray, device: torch.device) -> Value:
    if items:
        return join(_read(source, items, shape, device), along_new_axis=True)
    return source.zeros(source.check_shape(_dims(shape)), device)[None][:0]


def _rows(tensor: Value) -> list[Value]:
    require(tensor.ndim > 0, "Tensor must be at least a vector, but saw shape: []")
    # A single list is its own value, and no array.
    is_of_lists = tensor.ndim == 1 and len(tensor) and isinstance(tensor[0], TensorList)
    return list(tensor) if is_of_lists else rows(tensor)


def _list_op(op_type: str, shape: Callable[[Operation], object] = scalar_shape) -> Callable[[K], K]:
    # Element shapes are traced back through handles, where the planner does not see what they rest on.
    return define_op(
        op_type, shape=shape, gradient=GRADIENTS.get(op_type), effects=PURE, sure_shape=shape is scalar_shape
    )


@_list_op("EmptyTensorList")
def _empty_kernel(shape: np.ndarray, capacity: int, *, element_dtype: DType) -> TensorList:
    return TensorList(element_dtype, _dims(shape), capacity=capacity)


@_list_op("TensorListReserve")
def _reserve_kernel(shape: np.ndarray, count: int, *, element_dtype: DType) -> TensorList:
    require(count >= 0, "The num_elements to reserve must be non negative, but got {}", count)
    return TensorList(element_dtype, _dims(shape), unset(count))


@_list_op("TensorListFromTensor")
def _from_tensor_kernel(tensor: Value, shape: np.ndarray, *, element_dtype: DType) -> TensorList:
    result = TensorList(element_dtype, _dims(shape), paged(_rows(tensor)))
    result.check_shape(tuple(tensor.shape[1:]))
    return result


@_list_op("TensorListSplit")
def _split_kernel(tensor: Value, shape: np.ndarray, lengths: Ints, *, element_dtype: DType) -> TensorList:
    require(tensor.ndim > 0, "Tensor must be at least a vector, but saw shape: []")
    message = "The lengths {} must not be negative, and must add up to the tensor's {} rows"
    require(min(lengths, default=0) >= 0 and sum(lengths) == len(tensor), message, lengths, len(tensor))
    parts = (tensor[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0)))
    result = TensorList(element_dtype, _dims(shape), paged(parts))
    result.check_shape((None, *tensor.shape[1:]))
    return result


@_list_op("TensorListScatterIntoExistingList")
def _scatter_into_kernel(
    target: TensorList, tensor: Value, indices: Ints, *, element_dtype: DType
) -> TensorList:
    target.check_dtype(element_dtype)
    given, items = _rows(tensor), target.items()
    target.check_shape(tuple(tensor.shape[1:]))
    message = "Expected len(indices) == tensor.shape[0], but saw: {} vs. {}"
    require(len(indices) == len(given), message, len(indices), len(given))
    require(min(indices, default=0) >= 0, "Indices in TensorListScatter must all be non-negative.")
    items += [None] * (max(indices, default=-1) + 1 - len(items))
    for index, row in zip(indices, given):
        items[index] = row
    return target.holding(items)


@_list_op("TensorListScatter")
@_list_op("TensorListScatterV2")
def _scatter_kernel(
    tensor: Value, indices: Ints, shape: np.ndarray, count: int = -1, *, element_dtype: DType
) -> TensorList:
    require(count >= -1, "TensorListScatter expects num_elements >= -1, found: {}", count)
    last = max(indices, default=-1)
    require(count == -1 or last < count, "Trying to scatter at index {} in list with size {}", last, count)
    target = TensorList(element_dtype, _dims(shape), unset(max(count, 0)))
    return _scatter_into_kernel(target, tensor, indices, element_dtype=element_dtype)


@_list_op("TensorListLength")
def _length_kernel(source: TensorList) -> np.ndarray:
    return np.array(source.length, np.int32)


def _element_shape_shape(op: Operation) -> Dims:
    dims = _element_dims(op)
    return (None if dims is None else len(dims),)


@_list_op("TensorListElementShape", _element_shape_shape)
def _element_shape_kernel(source: TensorList, *, shape_type: DType) -> np.ndarray:
    dims = source.element_dims
    return np.array(-1 if dims is None else [-1 if size is None else size for size in dims], shape_type.numpy)


@_list_op("TensorListResize")
def _resize_kernel(source: TensorList, size: int) -> TensorList:
    require(size >= 0, "TensorListSlice expects size to be non-negative. Got: {}", size)
    if size == source.length:
        return source
    return source.holding(source.items()[:size] + [None] * (size - source.length))


@_list_op("TensorListSetItem")
def _set_item_kernel(target: TensorList, index: int, item: Value, *, element_dtype: DType) -> TensorList:
    target.check_dtype(element_dtype)
    message = "Trying to modify element {} in a list with {} elements."
    require(0 <= index < target.length, message, index, target.length)
    return target.with_item(index, item)


@_list_op("TensorListGetItem", lambda op: _element_dims(op, op.inputs[2]))
def _get_item_kernel(
    source: TensorList, index: int, shape: np.ndarray, *, element_dtype: DType, device: torch.device
) -> Value:
    source.check_dtype(element_dtype)
    if (item := source.at(index)) is not None:
        return item
    dims = source.check_shape(_dims(shape))
    if dims is None or None in dims:
        dims = functools.reduce(merged, {tuple(x.shape) for x in source.items() if x is not None}, dims)
    return source.zeros(dims, device)


@_list_op("TensorListPushBack")
def _push_back_kernel(target: TensorList, item: Value, *, element_dtype: DType) -> TensorList:
    target.check_dtype(element_dtype)
    message = "Tried to push item into a full list of max_num_elements {}"
    require(target.capacity == -1 or target.length < target.capacity, message, target.capacity)
    return target.with_item(target.length, item)


@_list_op("TensorListPopBack", lambda op: [(), _element_dims(op)])
def _pop_back_kernel(
    source: TensorList, shape: np.ndarray, *, element_dtype: DType, device: torch.device
) -> tuple[TensorList, Value]:
    source.check_dtype(element_dtype)
    require(source.length > 0, "Trying to pop from an empty list.")
    item = source.at(source.length - 1)
    return source.without_last(), _read(source, [item], shape, device)[0] if item is None else item


def _stack_shape(op: Operation) -> Dims:
    dims, count = _element_dims(op, op.inputs[1]), op.attrs["num_elements"]
    return None if dims is None else (None if count == -1 else count, *dims)


@_list_op("TensorListStack", _stack_shape)
def _stack_kernel(
    source: TensorList, shape: np.ndarray, *, element_dtype: DType, num_elements: int, device: torch.device
) -> Value:
    source.check_dtype(element_dtype)
    message = "Operation expected a list with {} elements but got a list with {} elements."
    require(num_elements in (-1, source.length), message, num_elements, source.length)
    return _stacked(source, source.items(), shape, device)


def _gather_shape(op: Operation) -> Dims:
    _, indices, shape = op.inputs
    dims = _element_dims(op, shape)
    return None if dims is None else (*with_rank(indices.dims, 1), *dims)


@_list_op("TensorListGather", _gather_shape)
def _gather_kernel(
    source: TensorList, indices: Ints, shape: np.ndarray, *, element_dtype: DType, device: torch.device
) -> Value:
    source.check_dtype(element_dtype)
    return _stacked(source, [source.at(index) for index in indices], shape, device)


def _concatenated(
    source: TensorList, dims: Dims, leading: Ints, device: torch.device
) -> tuple[Value, np.ndarray]:
    """`leading` has the number of rows of each element that was not set, unless `dims` tells."""
    items, dims = source.items(), source.check_shape(dims)
    shapes = {tuple(item.shape) for item in items if item is not None}
    require(
        dims != () and () not in shapes, "Concat requires elements to be at least vectors, found scalars."
    )
    rest = functools.reduce(merged, (shape[1:] for shape in shapes), dims and dims[1:])
    counts = {shape[0] for shape in shapes}
    usual = dims[0] if dims and dims[0] is not None else counts.pop() if len(counts) == 1 else None

    def zeros(count: int | None) -> Value:
        return source.zeros(None if rest is None else (count, *rest), device)

    for index, item in enumerate(items):
        if item is None:
            items[index] = zeros(leading[index] if usual is None and index < len(leading) else usual)
    return join(items, along_new_axis=False) if items else zeros(0), np.array([*map(len, items)], np.int64)


def _concat_shapes(op: Operation) -> list[Dims]:
    stated = op.attrs["element_shape"] if op.type == "TensorListConcat" else _stated_dims(op.inputs[1])
    dims = merge_dims(_element_dims(op), stated)
    return [dims and (None, *dims[1:]), (None,)]


@_list_op("TensorListConcat", _concat_shapes)
def _concat_kernel(
    source: TensorList, *, element_dtype: DType, element_shape: Dims, device: torch.device
) -> tuple[Value, np.ndarray]:
    source.check_dtype(element_dtype)
    return _concatenated(source, element_shape and (None, *element_shape[1:]), [], device)


@_list_op("TensorListConcatV2", _concat_shapes)
def _concat_v2_kernel(
    source: TensorList, shape: np.ndarray, leading: Ints, *, element_dtype: DType, device: torch.device
) -> tuple[Value, np.ndarray]:
    source.check_dtype(element_dtype)
    return _concatenated(source, _dims(shape), leading, device)


def _each(handles: TensorList | np.ndarray) -> np.ndarray:
    return np.asarray(handles, dtype=object)


@_list_op("TensorListConcatLists", same_shape)
def _concat_lists_kernel(first: Value, second: Value, *, element_dtype: DType) -> Value:
    def joined(a: TensorList, b: TensorList) -> TensorList:
        a.check_dtype(element_dtype)
        b.check_dtype(element_dtype)
        require(a.element_dims == b.element_dims, "input_a and input_b have different element shapes")
        return a.holding(a.items() + b.items())

    require(_each(first).shape == _each(second).shape, "Incompatible input TensorList tensor shapes")
    return np.frompyfunc(joined, 2, 1)(_each(first), _each(second))


@_list_op("TensorListPushBackBatch", same_shape)
def _push_back_batch_kernel(targets: np.ndarray, tensor: Value, *, element_dtype: DType) -> np.ndarray:
    given = _rows(tensor)
    require(_each(targets).shape == (len(given),), "Expected a vector with one list for each row of tensor")
    pushed = [_push_back_kernel(*pair, element_dtype=element_dtype) for pair in zip(targets, given)]
    return np.array(pushed, dtype=object)
