"""The gradients of the TensorList ops. That of a list is a list of its elements' gradients."""

from __future__ import annotations

from collections.abc import Callable

from evergraph import ops
from evergraph.graph import Operation, Tensor, apply_op, dtypes

Gradients = list[Tensor | None]
_ANY_SHAPE = -1


def _like(item: Tensor, op_type: str, *inputs: Tensor) -> Tensor:
    """Read from a list of gradients. Elements that it lacks are zeros in the shape of `item`."""
    return apply_op(op_type, [*inputs, ops.shape(item)], element_dtype=item.dtype)


def _row_shape(tensor: Tensor) -> Tensor:
    return ops.slice(ops.shape(tensor), [1], [-1])


def _element_shape(handle: Tensor) -> Tensor:
    return apply_op("TensorListElementShape", [handle], shape_type=dtypes.int32)


def _rows_like(tensor: Tensor, op_type: str, *inputs: Tensor) -> Tensor:
    return apply_op(op_type, [*inputs, _row_shape(tensor)], element_dtype=tensor.dtype)


def _length(handle: Tensor) -> Tensor:
    return apply_op("TensorListLength", [handle])


def _from_tensor(op: Operation, grad: Tensor) -> Gradients:
    return [_rows_like(op.inputs[0], "TensorListStack", grad)]


def _stack(op: Operation, grad: Tensor) -> Gradients:
    return [apply_op("TensorListFromTensor", [grad, _ANY_SHAPE])]


def _get_item(op: Operation, grad: Tensor) -> Gradients:
    handle, index, _ = op.inputs
    length = _length(handle)
    unset = apply_op("TensorListReserve", [_element_shape(handle), length], element_dtype=grad.dtype)
    return [apply_op("TensorListSetItem", [unset, index, grad])]


def _set_item(op: Operation, grad: Tensor) -> Gradients:
    _, index, item = op.inputs
    rest = apply_op("TensorListSetItem", [grad, index, ops.zeros_like(item)])
    return [rest, None, _like(item, "TensorListGetItem", grad, index)]


def _push_back(op: Operation, grad: Tensor) -> Gradients:
    return [*_like(op.inputs[1], "TensorListPopBack", grad)]


def _pop_back(op: Operation, rest: Tensor | None, grad: Tensor) -> Gradients:
    return [apply_op("TensorListPushBack", [ops.zeros_like(op.outputs[0]) if rest is None else rest, grad])]


def _resize(op: Operation, grad: Tensor) -> Gradients:
    return [apply_op("TensorListResize", [grad, _length(op.inputs[0])])]


def _gather(op: Operation, grad: Tensor) -> Gradients:
    handle, indices, _ = op.inputs
    # An element that is gathered twice gets both gradients. 1.15 keeps only the last.
    rows = ops.unsorted_segment_sum(grad, indices, _length(handle))
    return [apply_op("TensorListFromTensor", [rows, _ANY_SHAPE])]


def _scatter(op: Operation, grad: Tensor) -> Gradients:
    return [_rows_like(op.inputs[0], "TensorListGather", grad, op.inputs[1])]


def _scatter_into(op: Operation, grad: Tensor) -> Gradients:
    handle, tensor, indices = op.inputs
    rest = apply_op("TensorListScatterIntoExistingList", [grad, ops.zeros_like(tensor), indices])
    return [
        apply_op("TensorListResize", [rest, _length(handle)]),
        _rows_like(tensor, "TensorListGather", grad, indices),
    ]


def _split(op: Operation, grad: Tensor) -> Gradients:
    tensor, _, lengths = op.inputs
    shape = ops.concat([[-1], _row_shape(tensor)], 0)
    return [apply_op("TensorListConcatV2", [grad, shape, lengths], element_dtype=tensor.dtype)[0]]


def _concat(op: Operation, grad: Tensor, unused: Tensor | None) -> Gradients:
    return [apply_op("TensorListSplit", [grad, _element_shape(op.inputs[0]), op.outputs[1]])]


def _padded(rule: Callable[..., Gradients]) -> Callable[..., Gradients]:
    """The rules leave out the last inputs, which are shapes and indices."""

    def gradient(op: Operation, *grads: Tensor | None) -> Gradients:
        dtype = op.attrs.get("element_dtype", dtypes.variant)
        found = rule(op, *grads) if dtype.is_floating or dtype.is_complex or dtype is dtypes.variant else []
        return found + [None] * (len(op.inputs) - len(found))

    return gradient


_RULES: dict[str, Callable[..., Gradients]] = {
    "FromTensor": _from_tensor,
    "Stack": _stack,
    "GetItem": _get_item,
    "SetItem": _set_item,
    "PushBack": _push_back,
    "PopBack": _pop_back,
    "Resize": _resize,
    "Gather": _gather,
    "Scatter": _scatter,
    "ScatterV2": _scatter,
    "ScatterIntoExistingList": _scatter_into,
    "Split": _split,
    "Concat": _concat,
    "ConcatV2": _concat,
}
GRADIENTS = {f"TensorList{verb}": _padded(rule) for verb, rule in _RULES.items()}
