"""Checks on tensors, and questions about a graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Graph,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    get_default_graph,
    is_tensor,
    name_scope,
    static_value,
)


def get_name_scope() -> str:
    """The default graph's current name scope."""
    return get_default_graph().get_name_scope()


def get_placeholders(graph: Graph) -> list[Tensor]:
    """The placeholders of `graph`, in the order in which they were made."""
    if not isinstance(graph, Graph):
        raise TypeError(f"Input graph needs to be a Graph: {graph!r}")
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def strip_name_scope(name: str, export_scope: str | None) -> str:
    """`name` without the scope at its start."""
    return name.removeprefix(export_scope.rstrip("/") + "/") if export_scope else name


def prepend_name_scope(name: str, import_scope: str | None) -> str:
    """`name` inside the scope."""
    return f"{import_scope.rstrip('/')}/{name}" if import_scope else name


def reduce_sum_n(tensors: Sequence[TensorLike], name: str | None = None) -> Tensor:
    """The sum of all elements of all `tensors`."""
    if not tensors:
        raise ValueError("No tensors provided.")
    with name_scope(name, "reduce_sum_n", tensors) as scope:
        return ops.add_n([ops.reduce_sum(tensor) for tensor in tensors], name=scope)


def assert_scalar_int(tensor: TensorLike, name: str | None = None) -> Tensor:
    """`tensor`, if it is one integer."""
    with name_scope(name, "assert_scalar_int", [tensor]) as scope:
        tensor = convert_to_tensor(tensor)
        if not tensor.dtype.is_integer:
            raise ValueError(f"Expected integer type for {tensor.label}, received type: {tensor.dtype.name}.")
        return ops.assert_scalar(tensor, name=scope)


def _assert_shape(expected: TensorLike, tensor: Tensor) -> Operation:
    """It takes as many ops as in 1.15, because they count towards the seeds of a decoder's dropout."""
    with name_scope("assert_shape"):
        actual = ops.shape(tensor, name="actual")
        same_rank = ops.equal(ops.size(expected), ops.rank(tensor))
        sizes_fit = ops.logical_or(ops.equal(expected, -1), ops.equal(expected, actual))
        fits = ops.logical_and(same_rank, ops.reduce_all(sizes_fit))
        return ops.Assert(fits, [f"Wrong shape for {tensor.label} [expected] [actual].", expected, actual])


def with_shape(expected_shape: Any, tensor: Tensor) -> Tensor:
    """`tensor`, checked for a shape now if both are known, and otherwise when it runs."""
    known = static_value(expected_shape) if is_tensor(expected_shape) else expected_shape
    if known is not None and not tensor.shape.is_compatible_with(TensorShape(list(known))):
        raise ValueError(f"Invalid shape for tensor {tensor.label}, expected {known}, got {tensor.shape}.")
    if known is not None and tensor.shape.is_fully_defined():
        return tensor
    with name_scope(tensor.op.name + "/"):
        if known is not None and len(known) == 0:
            return ops.reshape(tensor, [])
        with control_dependencies([_assert_shape(expected_shape if known is None else known, tensor)]):
            checked = ops.identity(tensor)
    checked.set_shape(None if known is None else list(known))
    return checked


def with_same_shape(expected_tensor: Tensor, tensor: Tensor) -> Tensor:
    """`tensor`, checked for the shape of `expected_tensor`."""
    if expected_tensor.shape.is_fully_defined():
        return with_shape(expected_tensor.shape.as_list(), tensor)
    with name_scope(tensor.op.name + "/"):
        return with_shape(ops.shape(expected_tensor, name="expected_shape"), tensor)
