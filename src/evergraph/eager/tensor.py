"""EagerTensor: a tensor that holds its value."""

from __future__ import annotations

import itertools
import operator
from typing import Any, NoReturn

import numpy as np
import torch

from evergraph import ops
from evergraph.eager import devices
from evergraph.graph import Dims, DType, Graph, Tensor, TensorShape, constant, dtypes
from evergraph.ops.core import PURE
from evergraph.ops.core.cell import device_of
from evergraph.ops.core.transfers import MPS_LOCK, to_device
from evergraph.ops.core.values import Form, convert
from evergraph.runtime.devices import can_hold

_ids = itertools.count()
_OBJECT = Form.OBJECT  # Looking up a member is slow, and every eager op would.


def _meaningless(attribute: str) -> Any:
    def refuse(self: EagerTensor) -> NoReturn:
        raise AttributeError(f"Tensor.{attribute} is meaningless when eager execution is enabled.")

    return property(refuse)


class EagerTensor(Tensor):
    """The result of an op that has run. It never changes, and keeps nothing else alive."""

    op, name, value_index = _meaningless("op"), _meaningless("name"), _meaningless("value_index")
    graph = _meaningless("graph")
    owning_graph: Graph  # The one eager graph, which sets it.
    is_eager = True
    device = backing_device = property(lambda self: devices.device_name(device_of(self.held)))

    # For a variable's handle, the variable's static shape and dtype.
    variable_type: tuple[Dims, DType | None] = (None, None)

    def __init__(self, held: Any, form: Form, dtype: DType) -> None:
        self.held, self.form, self.dtype = held, form, dtype
        self.dims = () if form is _OBJECT else tuple(held.shape)
        self._id = next(_ids)

    def held_as(self, form: Form) -> Any:
        """The value in the form that a kernel wants. It must not be changed."""
        return self.held if form is self.form else convert(self.held, self.form, form, self.dtype)

    def numpy(self) -> Any:
        """A copy of the value: an array, or for a scalar a NumPy scalar or `bytes`."""
        return self.__array__()[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self.form is Form.OBJECT:
            raise ValueError(f"A {self.dtype.name} tensor is a handle, and not convertible to numpy.")
        return np.array(self.held_as(Form.ARRAY), dtype)

    def __buffer__(self, flags: int) -> memoryview:
        """For `memoryview`, from Python 3.12 on. It shows a copy, since `np.asarray` hands it on."""
        if self.dtype.numpy.hasobject:
            raise BufferError(f"Cannot convert a tensor of dtype {self.dtype.name} to a buffer.")
        return memoryview(self.__array__())

    @property
    def label(self) -> str:
        return f"shape={self.shape} dtype={self.dtype.name}"

    @property
    def ndim(self) -> int | None:
        return self.rank

    def set_shape(self, shape: Any) -> None:
        if not self.shape.is_compatible_with(shape):
            raise ValueError(
                f"Tensor's shape {self.shape} is not compatible with supplied shape {TensorShape(shape)}"
            )

    def cpu(self) -> Tensor:
        with self.owning_graph.device("/cpu:0"):
            return ops.identity(self)

    def gpu(self, gpu_index: int = 0) -> Tensor:
        """A copy on that GPU, through which gradients flow."""
        if not 0 <= gpu_index < len(devices.gpus()):
            raise RuntimeError(
                f"Error copying tensor to device: GPU:{gpu_index}. There are {len(devices.gpus())} GPUs here."
            )
        with self.owning_graph.device(f"/gpu:{gpu_index}"):
            copy = ops.identity(self)
        assert isinstance(copy, EagerTensor)
        return copy.moved_to(devices.gpus()[gpu_index])

    def moved_to(self, device: torch.device) -> EagerTensor:
        """This new tensor, with its value now on `device` if that can hold it."""
        if self.form is not _OBJECT and can_hold(device, PURE, [self.dtype]):
            with MPS_LOCK:
                self.held, self.form = to_device(self.held_as(Form.TENSOR), device), Form.TENSOR
        return self

    def consumers(self) -> NoReturn:
        raise NotImplementedError("Tensor.consumers is meaningless when eager execution is enabled.")

    def eval(self, feed_dict: Any = None, session: Any = None) -> NoReturn:
        raise NotImplementedError("eval is not supported when eager execution is enabled. Use .numpy().")

    def __len__(self) -> int:
        if not self.dims:
            raise TypeError("Scalar tensor has no `len()`")
        return self.dims[0] or 0

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def _scalar(self) -> Any:
        array = np.asarray(self)
        if array.size != 1:
            raise TypeError(f"only size-1 arrays can be converted to Python scalars, not shape {self.shape}")
        return array.item()

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        return operator.index(self.numpy())

    def __format__(self, format_spec: str) -> str:
        return format(self.numpy(), format_spec)

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return constant, (self.numpy(), self.dtype.name)

    def value_text(self, as_repr: bool) -> str:
        """The value as it is printed, starting on a line of its own if it takes several."""
        if self.form is Form.OBJECT:
            return "<unprintable>"
        value = self.numpy()
        if self.dtype is dtypes.string and not self.dims:
            return repr(value)
        text = repr(value) if as_repr and self.dims else str(value)
        return "\n" + text if "\n" in text else text

    def __str__(self) -> str:
        return f"tf.Tensor({self.value_text(False)}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        described = f"id={self._id}, shape={self.shape}, dtype={self.dtype.name}"
        return f"<tf.Tensor: {described}, numpy={self.value_text(True)}>"
