"""A TensorArray that is one variant tensor, so that it can be a dataset's element."""

from __future__ import annotations

from typing import NoReturn, Self

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    TypeSpec,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.control_flow.eager_tensor_array import EagerTensorArray
from evergraph.ops.control_flow.tensor_array import TensorArray


class TensorArraySpec(TypeSpec):
    """TensorArrays with elements of one dtype and a partly known shape."""

    value_type = TensorArray

    def __init__(
        self,
        element_shape: object = None,
        dtype: object = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self._element_shape, self.dtype = TensorShape(element_shape), dtypes.as_dtype(dtype)
        self._dynamic_size, self._infer_shape = bool(dynamic_size), bool(infer_shape)

    @classmethod
    def from_value(cls, value: TensorArray) -> Self:
        if not isinstance(value, TensorArray):
            raise TypeError(f"Expected value to be a TensorArray, but saw: {type(value).__name__}")
        return cls(value.element_shape, value.dtype, value.dynamic_size, value._infer_shape)

    @property
    def shape(self) -> TensorShape:
        """What a dataset's `output_shapes` holds: the two switches, and then the shape of an element."""
        return TensorShape([int(self._dynamic_size), int(self._infer_shape)]).concatenate(self._element_shape)

    def is_compatible_with(self, other: object) -> bool:
        other = self.from_value(other) if isinstance(other, TensorArray) else other
        return (
            isinstance(other, TensorArraySpec)
            and (self.dtype, self._dynamic_size) == (other.dtype, other._dynamic_size)
            and self._element_shape.is_compatible_with(other._element_shape)
        )

    def _serialize(self) -> tuple[TensorShape, DType, bool, bool]:
        return self._element_shape, self.dtype, self._dynamic_size, self._infer_shape


def TensorArrayStructure(
    dtype: object, element_shape: object, dynamic_size: bool, infer_shape: bool
) -> TensorArraySpec:
    return TensorArraySpec(element_shape, dtype, dynamic_size, infer_shape)


def _shape_operand(dims: Dims) -> Tensor:
    return constant(-1 if dims is None else [-1 if size is None else size for size in dims], dtypes.int32)


class _ListTensorArray(TensorArray):
    """Its flow is a TensorList. An element may be read and written any number of times."""

    def __init__(self, spec: TensorArraySpec, flow: Tensor) -> None:
        shape, dtype, dynamic_size, infer_shape = spec._serialize()
        super().__init__(dtype, 0, dynamic_size, infer_shape=infer_shape, element_shape=shape)
        self._flow = flow

    def _create(self, *options: object) -> None:
        self._handle = None  # type: ignore[assignment]

    def _reading(self, op_type: str, name: str | None, *indices: TensorLike) -> Tensor:
        inputs = [self._flow, *indices, _shape_operand(self._element.dims)]
        return apply_op(op_type, inputs, name, element_dtype=self._dtype)

    def _with_room(self, index: TensorLike) -> Tensor:
        """The list, grown to hold `index` if it may grow."""
        if not self._dynamic_size:
            return self._flow
        return apply_op("TensorListResize", [self._flow, ops.maximum(index + 1, self.size())])

    def grad(self, source: str, flow: Tensor | None = None, name: str | None = None) -> NoReturn:
        raise NotImplementedError("TensorArray.grad is not supported for an array from a dataset.")

    def size(self, name: str | None = None) -> Tensor:
        return apply_op("TensorListLength", [self._flow], name)

    def close(self, name: str | None = None) -> Operation:
        return ops.no_op(name)

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        return self._reading("TensorListGetItem", name, index)

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return self._reading("TensorListGather", name, indices)

    def stack(self, name: str | None = None) -> Tensor:
        return self._reading("TensorListStack", name)

    def concat(self, name: str | None = None) -> Tensor:
        attrs = {"element_dtype": self._dtype, "element_shape": self.element_shape}
        return apply_op("TensorListConcat", [self._flow], name, **attrs)[0]

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        value = convert_to_tensor(value, self._dtype, "value")
        self._note_element(value.dims)
        return self.with_flow(apply_op("TensorListSetItem", [self._with_room(index), index, value], name))

    def scatter(self, indices: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        value = convert_to_tensor(value, self._dtype, "value")
        self._note_element(value.dims[1:] if value.dims else None)
        return self.with_flow(
            apply_op("TensorListScatterIntoExistingList", [self._flow, value, indices], name)
        )

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        value = convert_to_tensor(value, self._dtype, "value")
        inputs = [value, _shape_operand(self._element.dims), ops.cast(lengths, dtypes.int64)]
        return self.with_flow(apply_op("TensorListSplit", inputs, name))


def from_list(spec: TensorArraySpec, tensor_list: Tensor) -> TensorArray:
    return _ListTensorArray(spec, tensor_list)


def to_list(array: TensorArray) -> Tensor:
    """A TensorList with the elements of `array`."""
    if isinstance(array, _ListTensorArray):
        return array.flow
    with name_scope("TensorArrayToList"):
        shape, size = _shape_operand(array._element.dims), array.size()
        if not isinstance(array, EagerTensorArray) and array.element_shape.is_fully_defined():
            return apply_op("TensorListFromTensor", [array.stack(), shape])
        filled = apply_op("TensorListReserve", [shape, size], element_dtype=array.dtype)
        if isinstance(array, EagerTensorArray):
            for index, item in enumerate(array._items):
                filled = filled if item is None else apply_op("TensorListSetItem", [filled, index, item])
            return filled
        # Elements that may differ in shape cannot be stacked.
        return ops.while_loop(
            lambda index, _: index < size,
            lambda index, so_far: (
                index + 1,
                apply_op("TensorListSetItem", [so_far, index, array.read(index)]),
            ),
            (0, filled),
        )[1]
