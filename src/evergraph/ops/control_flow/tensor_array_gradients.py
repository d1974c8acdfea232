"""Gradients of TensorArray ops. They gather in a second array; the flows' gradients keep the order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evergraph import ops
from evergraph.graph import Operation, Tensor, apply_op, control_dependencies, get_default_graph

_source = ContextVar("source", default="gradients")


@contextmanager
def separate_gradient_arrays() -> Iterator[None]:
    """Keep the gradients that are built inside apart from all others, under the current name scope."""
    token = _source.set(get_default_graph().get_name_scope())
    try:
        yield
    finally:
        _source.reset(token)


def _gradient_handle(op: Operation, flow: Tensor) -> Tensor:
    return apply_op("TensorArrayGradV3", [op.inputs[0], flow], source=_source.get())[0]


def _write_back(op: Operation, op_type: str, first: Tensor, second: Tensor) -> Tensor:
    flow = op.inputs[-1]
    return apply_op(op_type, [_gradient_handle(op, flow), first, second, flow])


def _written_gradients(op: Operation, flow_grad: Tensor) -> Tensor:
    # Waits for the write too: an element that nothing read gets zeros, of the shape that was written.
    with control_dependencies([op]):
        return _gradient_handle(op, flow_grad)


def read_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, _write_back(op, "TensorArrayWriteV3", op.inputs[1], grad)]


def gather_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, _write_back(op, "TensorArrayScatterV3", op.inputs[1], grad)]


def concat_gradient(op: Operation, grad: Tensor, _: None) -> list[Tensor | None]:
    return [None, _write_back(op, "TensorArraySplitV3", grad, op.outputs[1])]


def write_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    inputs = [_written_gradients(op, flow_grad), op.inputs[1], flow_grad]
    return [None, None, apply_op("TensorArrayReadV3", inputs, dtype=op.attrs["T"]), flow_grad]


def scatter_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    _, indices, value, _ = op.inputs
    inputs = [_written_gradients(op, flow_grad), indices, flow_grad]
    dims = value.dims[1:] if value.dims else None
    return [
        None,
        None,
        apply_op("TensorArrayGatherV3", inputs, dtype=op.attrs["T"], element_shape=dims),
        flow_grad,
    ]


def split_gradient(op: Operation, flow_grad: Tensor) -> list[Tensor | None]:
    inputs = [_written_gradients(op, flow_grad), flow_grad]
    joined = apply_op("TensorArrayConcatV3", inputs, dtype=op.attrs["T"])[0]
    # The array may have grown since the split.
    return [None, joined[: ops.shape(op.inputs[1])[0]], None, flow_grad]
