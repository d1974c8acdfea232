"""TensorArray: a list of tensors that a loop can fill and read."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    as_dims,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_default_graph,
    merge_dims,
    name_scope,
    static_value,
)


@dataclass
class _ElementShape:
    """Shared by all the objects that stand for one array, so that a write in a loop informs them all."""

    dims: Dims


class TensorArray:
    """Tensors by index, each written once. It lasts for one run.

    A method that writes returns a new object. Go on with that: its `flow` puts later ops after the write.
    """

    def __new__(cls, *args: Any, **kwargs: Any) -> TensorArray:
        # `copy` passes no arguments, and must keep the class.
        if cls is TensorArray and (args or kwargs) and kwargs.get("handle") is None and executing_eagerly():
            from evergraph.ops.control_flow.eager_tensor_array import EagerTensorArray  # a subclass

            return super().__new__(EagerTensorArray)
        return super().__new__(cls)

    def __init__(
        self,
        dtype: Any,
        size: TensorLike = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Tensor | None = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        self._dtype = dtypes.as_dtype(dtype).base_dtype
        self._dynamic_size = bool(dynamic_size)
        self._element = _ElementShape(as_dims(element_shape))
        self._infer_shape = infer_shape
        if handle is not None:
            if not isinstance(handle, Tensor):
                raise TypeError(f"Handle must be a Tensor, not {handle!r}")
            if flow is None:
                raise ValueError("A TensorArray that is given a handle needs its flow as well.")
            if tensor_array_name or any(
                v is not None for v in (size, dynamic_size, clear_after_read, element_shape)
            ):
                raise ValueError(
                    "Cannot provide both a handle and the options with which a new array is made."
                )
            self._handle, self._flow = handle, flow
            return
        if size is None:
            raise ValueError("Size must be provided if handle is not provided")
        self._create(size, clear_after_read, tensor_array_name, name)

    def _create(
        self, size: TensorLike, clear_after_read: bool | None, tensor_array_name: str | None, name: str | None
    ) -> None:
        with name_scope(name, "TensorArray", [size]) as scope:
            self._handle, self._flow = apply_op(
                "TensorArrayV3",
                [size],
                name=scope,
                dtype=self._dtype,
                element_shape=self._element.dims,
                identical_element_shapes=self._infer_shape,
                dynamic_size=self._dynamic_size,
                clear_after_read=clear_after_read,
                tensor_array_name=tensor_array_name,
            )

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def handle(self) -> Tensor:
        return self._handle

    @property
    def flow(self) -> Tensor:
        """A scalar with no meaning, which exists once the writes so far are done."""
        return self._flow

    @property
    def element_shape(self) -> TensorShape:
        return TensorShape(self._element.dims)

    @property
    def dynamic_size(self) -> bool:
        return self._dynamic_size

    def with_flow(self, flow: Tensor) -> TensorArray:
        """The same array, as it is once `flow` exists."""
        later = copy.copy(self)
        later._flow = flow
        return later

    def mark_used(self) -> None:
        """Say that this result of a write is dropped on purpose. Only TensorFlow warns of that."""

    def identity(self) -> TensorArray:
        """The same array, after the current control dependencies."""
        return self.with_flow(ops.identity(self._flow))

    def grad(self, source: str, flow: Tensor | None = None, name: str | None = None) -> TensorArray:
        """The array in which the gradient computation called `source` adds up the elements' gradients."""
        flow = self._flow if flow is None else flow
        with name_scope(name, "TensorArrayGrad", [self._handle]):
            handle, _ = apply_op("TensorArrayGradV3", [self._handle, flow], name=name, source=source)
            with control_dependencies([handle]):
                gradients = self.with_flow(ops.identity(flow, name="gradient_flow"))
        gradients._handle = handle
        return gradients

    def size(self, name: str | None = None) -> Tensor:
        return apply_op("TensorArraySizeV3", [self._handle, self._flow], name=name)

    def close(self, name: str | None = None) -> Operation:
        """An op that frees the elements before the run ends."""
        return apply_op("TensorArrayCloseV3", [self._handle], name=name)

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        value = apply_op("TensorArrayReadV3", [self._handle, index, self._flow], name=name, dtype=self._dtype)
        value.set_shape(self._element.dims)
        return value

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The elements at `indices`, stacked."""
        dims = self._element.dims
        inputs = [self._handle, indices, self._flow]
        value = apply_op("TensorArrayGatherV3", inputs, name=name, dtype=self._dtype, element_shape=dims)
        if dims is not None and get_default_graph().surroundings.program_order:
            # In a function 1.15 uses lists, which also know how many elements are gathered.
            value.set_shape(value.op.inputs[1].shape.with_rank(1).concatenate(dims))
        return value

    def stack(self, name: str | None = None) -> Tensor:
        """All the elements, along a new first axis."""
        with name_scope(name, "TensorArrayStack", [self._handle]):
            return self.gather(ops.range(0, self.size()), name=name)

    def concat(self, name: str | None = None) -> Tensor:
        """All the elements, joined along their first axis."""
        rest = self._element.dims[1:] if self._element.dims else None
        inputs = [self._handle, self._flow]
        value, _ = apply_op(
            "TensorArrayConcatV3", inputs, name=name, dtype=self._dtype, element_shape_except0=rest
        )
        value.set_shape(None if rest is None else (None, *rest))
        return value

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        with name_scope(name, "TensorArrayWrite", [self._handle, index, value]):
            value = convert_to_tensor(value, name="value", preferred_dtype=self._dtype)
            self._note_element(value.dims)
            return self._after("TensorArrayWriteV3", index, value, name)

    def scatter(self, indices: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        """Write the rows of `value` at `indices`."""
        with name_scope(name, "TensorArrayScatter", [self._handle, value, indices]):
            value = convert_to_tensor(value, name="value", preferred_dtype=self._dtype)
            self._note_element(value.dims[1:] if value.dims else None)
            return self._after("TensorArrayScatterV3", indices, value, name)

    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        """Write the rows of `value`, from index 0."""
        with name_scope(name, "TensorArrayUnstack", [self._handle, value]):
            return self.scatter(ops.range(0, ops.shape(value)[0]), value, name=name)

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        """Cut `value` along its first axis, and write the pieces from index 0."""
        with name_scope(name, "TensorArraySplit", [self._handle, value, lengths]):
            value = convert_to_tensor(value, self._dtype, "value")
            lengths = ops.cast(lengths, dtypes.int64)
            known = static_value(lengths)
            if value.dims and known is not None and known.ndim == 1 and len(set(known.tolist())) == 1:
                self._note_element((int(known[0]), *value.dims[1:]))
            return self._after("TensorArraySplitV3", value, lengths, name)

    def _after(self, op_type: str, first: TensorLike, second: TensorLike, name: str | None) -> TensorArray:
        flow = apply_op(op_type, [self._handle, first, second, self._flow], name=name)
        if executing_eagerly():  # Eager programs may go on with the old object.
            self._flow = flow
        return self.with_flow(flow)

    def _note_element(self, dims: Dims) -> None:
        try:
            merged = merge_dims(self._element.dims, dims)
        except ValueError:
            raise ValueError(
                f"Inconsistent shapes: saw {TensorShape(dims)} but expected {self.element_shape}. "
                "For elements of different shapes, make the TensorArray with infer_shape=False."
            ) from None
        if self._infer_shape:
            self._element.dims = merged
