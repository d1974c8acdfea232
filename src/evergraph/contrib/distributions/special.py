"""Functions of logarithms that stay accurate over their whole range."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope


def softplus_inverse(x: TensorLike, name: str | None = None) -> Tensor:
    """`log(exp(x) - 1)`."""
    with name_scope(name, "softplus_inverse", [x]):
        x = convert_to_tensor(x, name="x")
        return x + ops.log(-ops.expm1(-x))


def reduce_weighted_logsumexp(
    logx: TensorLike,
    w: TensorLike = None,
    axis: TensorLike = None,
    keep_dims: bool = False,
    return_sign: bool = False,
    name: str | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """`log(abs(sum(w * exp(logx))))`, and if asked the sign of that sum."""
    with name_scope(name, "reduce_weighted_logsumexp", [logx, w]):
        logx = convert_to_tensor(logx, name="logx")
        w = convert_to_tensor(1 if w is None else w, logx.dtype.base_dtype, name="w")
        sizes = logx + ops.log(ops.abs(w))
        top = ops.stop_gradient(ops.reduce_max(sizes, axis, keepdims=True))
        top = ops.where(ops.is_inf(top), ops.zeros_like(top), top)
        total = ops.reduce_sum(ops.sign(w) * ops.exp(sizes - top), axis, keepdims=keep_dims)
        result = ops.reduce_max(top, axis, keepdims=keep_dims) + ops.log(ops.abs(total))
        return (result, ops.sign(total)) if return_sign else result
