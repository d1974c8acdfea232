"""Gradients of TensorArray ops. They gather in a second array; the flows' gradients keep the order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    apply_op,
    control_dependencies,
    get_default_graph,
    name_scope,
)

_source = ContextVar("source", default="gradients")


@contextmanager
def separate_gradient_arrays() -> Iterator[None]:
    """Keep the gradients that are built inside apart from all others, under the current name scope."""
    token = _source.set(get_default_graph().get_name_scope())
    try:
        yield
    finally:
        _source.reset(token)


def _gradient_array(op: Operation, flow: Tensor) -> tuple[Tensor, Tensor]:
    """The handle of the array that gathers the gradients, and a flow that comes after its making."""
    with name_scope("TensorArrayGrad"):
        handle = apply_op("TensorArrayGradV3", [op.inputs[0], flow], source=_source.get())[0]
        with control_dependencies([handle]):
            return handle, apply_op("Identity", [flow], name="gradient_flow")


def _write_back(op: Operation, op_type: str, first: Tensor, second: Tensor) -> Tensor:
    handle, flow = _gradient_array(op, op.inputs[-1])
    with name_scope(op_type.removesuffix("V3")):
        return apply_op(op_type, [handle, first, second, flow])


def _read_back(op: Operation, op_type: str, flow_grad: Tensor, *indices: Tensor, **attrs: Dims) -> Any:
    # Waits for the write too: an element that nothing read gets zeros, of the shape that was written.
    with control_dependencies([op]):
        handle, flow = _gradient_array(op, flow_grad)
    return apply_op(op_type, [handle, *indices, flow], name=None, dtype=op.attrs["T"], **attrs)


def read_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, _write_back(op, "TensorArrayWriteV3", op.inputs[1], grad)]


def gather_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, _write_back(op, "TensorArrayScatterV3", op.inputs[1], grad)]


def concat_gradient(op: Operation, grad: Tensor, _: None) -> list[Tensor | None]:
    return [None, _write_back(op, "TensorArraySplitV3", grad, op.outputs[1])]


def write_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    return [None, None, _read_back(op, "TensorArrayReadV3", flow_grad, op.inputs[1]), flow_grad]


def scatter_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    _, indices, value, _ = op.inputs
    dims = value.dims[1:] if value.dims else None
    return [
        None,
        None,
        _read_back(op, "TensorArrayGatherV3", flow_grad, indices, element_shape=dims),
        flow_grad,
    ]


def split_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    joined = _read_back(op, "TensorArrayConcatV3", flow_grad)[0]
    maker = op.inputs[0].op
    may_have_grown = maker.type != "TensorArrayV3" or maker.attrs["dynamic_size"]
    return [None, joined[: ops.shape(op.inputs[1])[0]] if may_have_grown else joined, None, flow_grad]
