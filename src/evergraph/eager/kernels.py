"""The bound kernels of eager ops, and running one."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch

from evergraph.eager import devices
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import DType, Operation, Tensor
from evergraph.ops.core.binding import Kernel, bind, prefers_host
from evergraph.ops.core.context import KernelContext, Store
from evergraph.ops.core.definition import DEFINITIONS
from evergraph.ops.core.known import KERNEL_FAILURES
from evergraph.ops.core.values import CPU, Form, convert
from evergraph.runtime.blame import as_op_error

T = TypeVar("T")

FAILURES = (*KERNEL_FAILURES, MemoryError)
_MAX_KERNELS = 4096
_KEPT_FORMS = (Form.TENSOR, Form.ARRAY, Form.OBJECT)


class _EagerContext(KernelContext):
    def resource(self, factory: Callable[[], T], kind: type | None = None) -> T:
        # Only its handle holds a resource, so it is freed with its last user.
        return factory()


@dataclasses.dataclass(unsafe_hash=True, slots=True)
class _Call:
    """All that decides which kernel runs. As in TensorFlow, equal calls share a random stream."""

    type: str
    settings: Hashable
    input_types: tuple[DType, ...]
    output_types: tuple[DType, ...]
    on_host: bool
    attrs: dict[str, Any] = dataclasses.field(compare=False)


def frozen(value: Any) -> Hashable:
    if type(value) is list:
        return tuple(map(frozen, value))
    return (value.shape, value.tobytes()) if type(value) is np.ndarray else value


@functools.lru_cache(maxsize=_MAX_KERNELS)
def _kernel_for(call: _Call) -> Kernel:
    if call.type not in DEFINITIONS or DEFINITIONS[call.type].kernel is None:
        raise NotImplementedError(f"evergraph cannot run the op {call.type} in eager execution.")
    name = call.attrs.get("shared_name") or call.type
    op = Operation(EagerTensor.owning_graph, call.type, name, [], call.attrs, call.output_types)
    op.inputs = [Tensor(op, index, dtype) for index, dtype in enumerate(call.input_types)]
    store, on_host = Store(), call.on_host and prefers_host(op)

    def bound_to(device: torch.device, on_gpu: bool) -> Kernel:
        return bind(op, _EagerContext(op, store, device, on_gpu=on_gpu), on_host)

    return devices.placed(op, bound_to) if devices.gpus() else bound_to(CPU, False)


def from_result(value: Any, form: Form, dtype: DType) -> EagerTensor:
    """The tensor for what a kernel or a plan returned."""
    if form not in _KEPT_FORMS:
        value, form = convert(value, form, Form.ARRAY, dtype), Form.ARRAY
    return EagerTensor(np.asarray(value) if form is Form.ARRAY else value, form, dtype)


def restart_streams() -> None:
    """Drop the kernels, and with them their random streams."""
    _kernel_for.cache_clear()


def kernel_for(
    op_type: str, inputs: Sequence[EagerTensor], output_types: tuple[DType, ...], attrs: dict[str, Any]
) -> Kernel:
    settings = (*attrs, *map(frozen, attrs.values()))
    on_host = all(tensor.form is Form.ARRAY for tensor in inputs)
    input_types = tuple([tensor.dtype for tensor in inputs])
    return _kernel_for(_Call(op_type, settings, input_types, output_types, on_host, attrs))


def run(
    op_type: str, inputs: Sequence[EagerTensor], output_types: tuple[DType, ...], attrs: dict[str, Any]
) -> list[EagerTensor]:
    kernel = kernel_for(op_type, inputs, output_types, attrs)
    try:
        with np.errstate(all="ignore"):
            results = kernel([tensor.held_as(form) for tensor, form in zip(inputs, kernel.inputs)])
    except FAILURES as error:
        raise as_op_error(error, None, f" [Op:{op_type}]") from None
    outputs = list(map(from_result, results, kernel.outputs, output_types))
    if op_type == "VarHandleOp":
        outputs[0].variable_type = attrs["shape"], attrs["dtype"]
    return outputs
