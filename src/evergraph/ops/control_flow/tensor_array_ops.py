"""The ops behind TensorArray. A flow is only an edge, so every kernel returns the same scalar for it."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, TensorShape, merge_dims
from evergraph.ops.control_flow import tensor_array_gradients as rules
from evergraph.ops.control_flow.tensor_array_storage import Elements, check_alike, join, rows, stacked
from evergraph.ops.core import (
    Effect,
    Ints,
    Value,
    define_op,
    merge_size,
    no_outputs,
    require,
    scalar_shape,
    with_rank,
    with_rank_at_least,
)

_FLOW: Any = np.float32(0)


def _handle_and_flow_shapes(op: Operation) -> list[Dims]:
    return [(2,), ()]


def _new_array_shapes(op: Operation) -> list[Dims]:
    with_rank(op.inputs[0].dims, 0)
    return _handle_and_flow_shapes(op)


@define_op("TensorArrayV3", shape=_new_array_shapes, gradient=None, effects=Effect.SCRATCH)
def _new_array_kernel(
    size: int,
    *,
    dtype: DType,
    element_shape: Dims,
    dynamic_size: bool,
    clear_after_read: bool,
    identical_element_shapes: bool,
    device: Any,
) -> tuple[Elements, np.ndarray]:
    require(size >= 0, "Size should be >= 0, but is {}.", size)
    array = Elements(
        [None] * size,
        dtype,
        device,
        element_shape,
        can_grow=dynamic_size,
        has_one_shape=identical_element_shapes,
        reads_once=clear_after_read,
    )
    return array, _FLOW


@define_op("TensorArrayGradV3", shape=_handle_and_flow_shapes, gradient=None, effects=Effect.SCRATCH)
def _gradient_array_kernel(array: Elements, flow: np.ndarray, *, source: str) -> tuple[Elements, np.ndarray]:
    return array.gradient(source), _FLOW


@define_op("TensorArraySizeV3", shape=scalar_shape, gradient=None, effects=Effect.SCRATCH)
def _size_kernel(array: Elements, flow: np.ndarray) -> np.ndarray:
    return np.array(len(array.items), np.int32)


@define_op("TensorArrayCloseV3", shape=no_outputs, gradient=None, effects=Effect.SCRATCH)
def _close_kernel(array: Elements) -> None:
    array.clear()


def _write_shape(op: Operation) -> Dims:
    return with_rank(op.inputs[1].dims, 0)


@define_op("TensorArrayWriteV3", shape=_write_shape, gradient=rules.write_gradient, effects=Effect.SCRATCH)
def _write_kernel(array: Elements, index: int, value: Value, flow: np.ndarray, *, T: DType) -> np.ndarray:
    array.check_dtype(T, "write")
    array.write(index, value)
    return _FLOW


def _read_shape(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 0)
    return None


@define_op("TensorArrayReadV3", shape=_read_shape, gradient=rules.read_gradient, effects=Effect.SCRATCH)
def _read_kernel(array: Elements, index: int, flow: np.ndarray, *, dtype: DType) -> Value:
    array.check_dtype(dtype, "read")
    return array.read(index)


def _scatter_shape(op: Operation) -> Dims:
    indices, value = with_rank(op.inputs[1].dims, 1), with_rank_at_least(op.inputs[2].dims, 1)
    if indices and value:
        merge_size(value[0], indices[0])
    return ()


@define_op(
    "TensorArrayScatterV3", shape=_scatter_shape, gradient=rules.scatter_gradient, effects=Effect.SCRATCH
)
def _scatter_kernel(
    array: Elements, indices: Ints, value: Value, flow: np.ndarray, *, T: DType
) -> np.ndarray:
    array.check_dtype(T, "write")
    require(value.ndim > 0, "Input value for scatter must be at least a vector, but is a scalar.")
    require(
        len(indices) == len(value),
        "Expected len(indices) == values.shape[0], got {} vs. {}",
        len(indices),
        len(value),
    )
    last = max(indices, default=-1)
    require(
        array.can_grow or last < len(array.items),
        "Max scatter index must be < array size ({} vs. {})",
        last,
        len(array.items),
    )
    if indices == list(range(len(indices))):
        array.write_first(value)
    else:
        for index, row in zip(indices, rows(value)):
            array.write(index, row)
    return _FLOW


def _gather_shape(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 1)
    element = op.attrs["element_shape"]
    return None if element is None else (None, *element)


@define_op("TensorArrayGatherV3", shape=_gather_shape, gradient=rules.gather_gradient, effects=Effect.SCRATCH)
def _gather_kernel(
    array: Elements, indices: Ints, flow: np.ndarray, *, dtype: DType, element_shape: Dims
) -> Value:
    array.check_dtype(dtype, "read")
    if not indices:
        return _nothing(array, merge_dims(element_shape, array.element_dims))
    if indices == list(range(len(indices))):
        return array.read_first(len(indices), element_shape)
    return stacked([array.read(index, element_shape) for index in indices])


@define_op("TensorArraySplitV3", shape=scalar_shape, gradient=rules.split_gradient, effects=Effect.SCRATCH)
def _split_kernel(array: Elements, value: Value, lengths: Ints, flow: np.ndarray, *, T: DType) -> np.ndarray:
    array.check_dtype(T, "write")
    require(value.ndim > 0, "Expected value to be at least a vector, but received shape: []")
    require(
        sum(lengths) == len(value),
        "Expected sum of lengths to be equal to values.shape[0], but they are {} and the shape is {}",
        lengths,
        list(value.shape),
    )
    require(
        len(lengths) == len(array.items) or (array.can_grow and len(lengths) > len(array.items)),
        "TensorArray's size is not equal to the size of lengths ({} vs. {})",
        len(array.items),
        len(lengths),
    )
    for index, (start, stop) in enumerate(pairwise(accumulate(lengths, initial=0))):
        array.write(index, value[start:stop])
    return _FLOW


def _concat_shapes(op: Operation) -> list[Dims]:
    return [None, (None,)]


@define_op(
    "TensorArrayConcatV3", shape=_concat_shapes, gradient=rules.concat_gradient, effects=Effect.SCRATCH
)
def _concat_kernel(
    array: Elements, flow: np.ndarray, *, dtype: DType, element_shape_except0: Dims
) -> tuple[Value, np.ndarray]:
    array.check_dtype(dtype, "read")
    values = [array.read(index) for index in range(len(array.items))]
    for index, value in enumerate(values):
        message = "Concat saw a scalar shape at index {} but requires at least vectors. Use stack()."
        require(value.ndim > 0, message, index)
    check_alike([value.shape[1:] for value in values])
    joined = join(values, along_new_axis=False) if values else _nothing(array, element_shape_except0)
    return joined, np.array([len(value) for value in values], np.int64)


def _nothing(array: Elements, element: Dims) -> Value:
    if element is None or None in element:
        raise errors.UnimplementedError.of(
            f"TensorArray has size zero, but element shape {TensorShape(element)} is not fully defined, so "
            "the result has no shape. Give the TensorArray an element_shape."
        )
    return array.zeros((0, *element))
