"""The functions of `tensorflow.python.ops.list_ops`, which take element shapes in any form."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, TensorShape, apply_op, constant, dtypes
from evergraph.ops.control_flow.cond import cond

ElementShape = Tensor | TensorShape | Sequence[Tensor | int | None] | int | None
_UNKNOWN = -1


def _encoded(shape: ElementShape) -> TensorLike:
    """The ops take -1 for an unknown size, and a scalar -1 for an unknown rank."""
    if isinstance(shape, TensorShape):
        shape = None if shape.rank is None else shape.as_list()
    if shape is None:
        return _UNKNOWN
    if not isinstance(shape, list | tuple):
        return shape
    sizes = [getattr(size, "value", size) for size in shape]  # A size may be a `Dimension`.
    return [_UNKNOWN if size is None else size for size in sizes] or constant([], dtypes.int32)


def empty_tensor_list(
    element_shape: ElementShape,
    element_dtype: DType,
    max_num_elements: TensorLike | None = None,
    name: str | None = None,
) -> Tensor:
    inputs = [_encoded(element_shape), _UNKNOWN if max_num_elements is None else max_num_elements]
    return apply_op("EmptyTensorList", inputs, element_dtype=element_dtype, name=name)


def tensor_list_reserve(
    element_shape: ElementShape, num_elements: TensorLike, element_dtype: DType, name: str | None = None
) -> Tensor:
    inputs = [_encoded(element_shape), num_elements]
    return apply_op("TensorListReserve", inputs, element_dtype=element_dtype, name=name)


def tensor_list_from_tensor(
    tensor: TensorLike, element_shape: ElementShape, name: str | None = None
) -> Tensor:
    return apply_op("TensorListFromTensor", [tensor, _encoded(element_shape)], name=name)


def tensor_list_get_item(
    input_handle: Tensor,
    index: TensorLike,
    element_dtype: DType,
    element_shape: ElementShape = None,
    name: str | None = None,
) -> Tensor:
    inputs = [input_handle, index, _encoded(element_shape)]
    return apply_op("TensorListGetItem", inputs, element_dtype=element_dtype, name=name)


def tensor_list_set_item(
    input_handle: Tensor,
    index: TensorLike,
    item: TensorLike,
    resize_if_index_out_of_bounds: bool = False,
    name: str | None = None,
) -> Tensor:
    target = input_handle
    if resize_if_index_out_of_bounds:
        target = cond(
            ops.less(index, apply_op("TensorListLength", [input_handle])),
            lambda: input_handle,
            lambda: apply_op("TensorListResize", [input_handle, ops.add(index, 1)]),
        )
    return apply_op("TensorListSetItem", [target, index, item], name=name)


def tensor_list_pop_back(
    input_handle: Tensor, element_dtype: DType, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The shorter list, and its former last element."""
    return apply_op("TensorListPopBack", [input_handle, _UNKNOWN], element_dtype=element_dtype, name=name)


def tensor_list_gather(
    input_handle: Tensor,
    indices: TensorLike,
    element_dtype: DType,
    element_shape: ElementShape = None,
    name: str | None = None,
) -> Tensor:
    inputs = [input_handle, indices, _encoded(element_shape)]
    return apply_op("TensorListGather", inputs, element_dtype=element_dtype, name=name)


def tensor_list_scatter(
    tensor: TensorLike,
    indices: TensorLike,
    element_shape: ElementShape = None,
    input_handle: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    if input_handle is None:
        return apply_op(
            "TensorListScatterV2", [tensor, indices, _encoded(element_shape), _UNKNOWN], name=name
        )
    return apply_op("TensorListScatterIntoExistingList", [input_handle, tensor, indices], name=name)


def tensor_list_stack(
    input_handle: Tensor,
    element_dtype: DType,
    num_elements: int = -1,
    element_shape: ElementShape = None,
    name: str | None = None,
) -> Tensor:
    inputs = [input_handle, _encoded(element_shape)]
    return apply_op(
        "TensorListStack", inputs, element_dtype=element_dtype, num_elements=num_elements, name=name
    )


def tensor_list_concat(
    input_handle: Tensor, element_dtype: DType, element_shape: ElementShape = None, name: str | None = None
) -> Tensor:
    inputs = [input_handle, _encoded(element_shape), constant([], dtypes.int64)]
    joined, _lengths = apply_op("TensorListConcatV2", inputs, element_dtype=element_dtype, name=name)
    return joined


def tensor_list_split(
    tensor: TensorLike, element_shape: ElementShape, lengths: TensorLike, name: str | None = None
) -> Tensor:
    return apply_op("TensorListSplit", [tensor, _encoded(element_shape), lengths], name=name)
