"""Checks for NaN and infinity."""

from __future__ import annotations

import torch

from evergraph import errors
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    get_default_graph,
    name_scope,
    renamed,
)
from evergraph.ops.control_flow.dependencies import group, with_dependencies
from evergraph.ops.core import Effect, Memory, define_op, same_shape


def _check_numerics_gradient(op: Operation, grad: Tensor) -> Tensor:
    return check_numerics(
        grad, f"Not a number (NaN) or infinity (Inf) values detected in gradient. {op.attrs['message']}"
    )


@define_op(
    "CheckNumerics",
    shape=same_shape,
    gradient=_check_numerics_gradient,
    effects=Effect.CHECKS,
    memory=Memory.ROWS,
)
def _check_numerics_kernel(tensor: torch.Tensor, *, message: str) -> torch.Tensor:
    if not tensor.isfinite().all():
        found = [label for label, test in (("Inf", torch.isinf), ("NaN", torch.isnan)) if test(tensor).any()]
        raise errors.InvalidArgumentError.of(f"{message} : Tensor had {' and '.join(found)} values")
    return tensor


def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    """`tensor` unchanged. The run fails if it, or its gradient, holds a NaN or an infinity."""
    return apply_op("CheckNumerics", [tensor], name=name, message=message)


def verify_tensor_all_finite(
    t: TensorLike = None,
    msg: str | None = None,
    name: str | None = None,
    x: TensorLike = None,
    message: str | None = None,
) -> Tensor:
    """Like `check_numerics`, but the gradient is not checked."""
    t, msg = renamed("x", x, "t", t), renamed("message", message, "msg", msg)
    with name_scope(name, "VerifyFinite", [t]):
        t = convert_to_tensor(t, name="x")
        return with_dependencies([apply_op("CheckNumerics", [t], message=msg)], t)


def add_check_numerics_ops() -> Operation:
    """An op that checks every float tensor in the graph, in the order in which they were made."""
    last: list[Tensor] = []
    for op in get_default_graph().get_operations():
        for tensor in op.outputs:
            if tensor.dtype.name not in ("float16", "float32", "float64"):
                continue
            if op.control_flow_context is not None:
                raise ValueError(
                    "`tf.add_check_numerics_ops()` is not compatible with control flow operations, "
                    f"and '{op.name}' is in a tf.cond or tf.while_loop. Use tf.check_numerics there."
                )
            with control_dependencies(last):
                last = [check_numerics(tensor, tensor.name)]
    return group(*last)
