"""Factories for the definitions and builders of elementwise ops."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal, Protocol

from evergraph import ops
from evergraph.graph import Operation, SparseTensor, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, Memory, broadcast_shape, define_op, same_shape
from evergraph.ops.math.broadcasting import Broadcast

Kernel = Callable[..., Any]
UnaryRule = Callable[[Tensor, Tensor, Tensor], Tensor]
BinaryRule = Callable[[Tensor, Tensor, Tensor], Iterable[Tensor | None]]


class UnaryBuilder(Protocol):
    def __call__(self, x: TensorLike, name: str | None = None) -> Tensor: ...


class BinaryBuilder(Protocol):
    def __call__(self, x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor: ...


def describe(builder: Callable[..., Any], name: str, doc: str) -> None:
    """Give a generated builder its public name and docstring."""
    builder.__name__ = builder.__qualname__ = name
    builder.__doc__ = doc


def define_unary(
    op_type: str,
    kernel: Kernel,
    rule: UnaryRule | Any,
    conjugate: Literal["operand", "result", "neither"] = "operand",
    **options: Any,
) -> None:
    """Define an op of one operand. Its gradient is `rule(grad, x, result)`, None or UNDEFINED.

    With the tensor that it uses conjugated, the real formula serves complex numbers as well.
    """

    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, result = op.inputs[0], op.outputs[0]
        x = ops.conj(x) if conjugate == "operand" else x
        return [rule(grad, x, ops.conj(result) if conjugate == "result" else result)]

    define_op(
        op_type,
        shape=same_shape,
        gradient=gradient if callable(rule) else rule,
        effects=PURE,
        memory=Memory.NEW,
        **options,
    )(kernel)


def undone(op: Operation, broadcast: Broadcast, grads: Iterable[Tensor | None]) -> list[Tensor | None]:
    """The operands' gradients, from two in the result's shape. A generator's are summed as they come."""
    results: list[Tensor | None] = [None, None]
    for side, grad in zip(range(1 if 1 in op.skip_input_indices else 2), grads):
        if grad is not None and side not in op.skip_input_indices:
            results[side] = broadcast.undo(side, grad)
    return results


def define_binary(op_type: str, kernel: Kernel, rule: BinaryRule | Any = None, **options: Any) -> None:
    """Define a broadcasting op. `rule(grad, x, y)` gives both gradients in the result's shape.

    It sees the operands conjugated. An op whose sums take another form has a `gradient` in place of a rule.
    """

    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, y = op.inputs
        return undone(op, Broadcast(x, y), rule(grad, ops.conj(x), ops.conj(y)))

    options.setdefault("gradient", gradient if callable(rule) else rule)
    define_op(
        op_type,
        shape=broadcast_shape,
        keeps_slices=True,
        effects=PURE,
        memory=Memory.NEW,
        **options,
    )(kernel)


def with_values(x: SparseTensor, values: Tensor) -> SparseTensor:
    """A sparse tensor with the layout of `x` and other values."""
    return SparseTensor(x.indices, values, x.dense_shape)


def unary(public_name: str, op_type: str, doc: str) -> UnaryBuilder:
    """The builder of a unary op. Of a sparse tensor it maps the stored values."""

    def build(x: TensorLike, name: str | None = None) -> Any:
        if isinstance(x, SparseTensor):
            return with_values(x, apply_op(op_type, [x.values], name=name))
        return apply_op(op_type, [x], name=name)

    describe(build, public_name, f"{doc}\n\nArgs:\n    x: A tensor. The result has its shape.")
    return build


def binary(public_name: str, op_type: str, doc: str) -> BinaryBuilder:
    """The builder of a binary op."""

    def build(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
        return apply_op(op_type, [x, y], name=name)

    describe(build, public_name, f"{doc}\n\nArgs:\n    x, y: They have one dtype, and broadcast.")
    return build
