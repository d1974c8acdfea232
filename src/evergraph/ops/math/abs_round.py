"""Signs, magnitudes and rounding."""

from __future__ import annotations

import operator
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.graph.composites import RaggedLike
from evergraph.ops.math.elementwise import UnaryBuilder, define_unary, unary, with_values

define_unary(
    "Neg",
    torch.neg,
    lambda grad, *_: -grad,
    "neither",
    host=operator.neg,
    keeps_slices=True,
    formula=operator.neg,
)
define_unary("Abs", torch.abs, lambda grad, x, _: grad * sign(x), host=operator.abs, formula=operator.abs)
define_unary(
    "Sign",
    torch.sgn,
    lambda _, x, __: ops.zeros(ops.shape(x), x.dtype),
    "neither",
    formula=lambda x: (x > 0).where(1, (x < 0).where(-1, x.like(0))),
)
define_unary("Floor", torch.floor, None, formula=lambda x: x.floor())
define_unary("Ceil", torch.ceil, None, formula=lambda x: x.ceil())
define_unary("Rint", torch.round, None, formula=lambda x: x.rint())
define_unary("Round", torch.round, None, formula=lambda x: x.rint())

negative: UnaryBuilder = unary("negative", "Neg", "`-x`.")
sign: UnaryBuilder = unary("sign", "Sign", "-1, 0 or 1; for a complex number, its direction.")
floor: UnaryBuilder = unary("floor", "Floor", "Round down.")
ceil: UnaryBuilder = unary("ceil", "Ceil", "Round up.")
rint: UnaryBuilder = unary(
    "rint", "Rint", "Round floats to the nearest whole number, halves to the even one."
)


def round(x: TensorLike, name: str | None = None) -> Tensor:
    """Round to the nearest whole number, halves to the even one."""
    x = convert_to_tensor(x, name="x")
    return x if x.dtype.is_integer else apply_op("Round", [x], name=name)


def abs(x: TensorLike, name: str | None = None) -> Any:
    """The magnitude, which is real even for complex numbers.

    Args:
        x: A tensor or a `SparseTensor`.
    """
    if isinstance(x, SparseTensor):
        return with_values(x, abs(x.values, name))
    if isinstance(x, RaggedLike):
        return x.with_flat_values(abs(x.flat_values, name))
    with name_scope(name, "Abs", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        if x.dtype.is_complex:
            return apply_op("ComplexAbs", [x], name=scope, Tout=x.dtype.real_dtype)
        return apply_op("Abs", [x], name=scope)
