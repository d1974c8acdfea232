"""Built-in gradients as functions, which programs call from inside gradients of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.autodiff.gradients import gradients
from evergraph.graph import Operation, Tensor, nest
from evergraph.ops.core import DEFINITIONS


def _built_in(op_type: str) -> Callable[[Operation, Tensor], Any]:
    """The rule of `op_type`, even for an op whose gradient is overridden."""

    def gradient(op: Operation, grad: Tensor) -> Any:
        rule: Any = DEFINITIONS[op_type].gradient
        found = nest.flatten(rule(op, grad))
        return found[0] if len(op.inputs) == 1 else found

    gradient.__name__ = gradient.__qualname__ = f"_{op_type}Grad"
    return gradient


ReluGrad, Relu6Grad, LeakyReluGrad = map(_built_in, ("Relu", "Relu6", "LeakyRelu"))
EluGrad, SeluGrad, SoftplusGrad, SoftsignGrad = map(_built_in, ("Elu", "Selu", "Softplus", "Softsign"))
MaxPoolGrad, AvgPoolGrad, Conv2DGrad = map(_built_in, ("MaxPool", "AvgPool", "Conv2D"))
TanhGrad, SigmoidGrad = map(_built_in, ("Tanh", "Sigmoid"))
AddGrad, MulGrad, MatMulGrad = map(_built_in, ("Add", "Mul", "MatMul"))


def hessian_vector_product(ys: Tensor, xs: Sequence[Tensor], v: Sequence[Tensor]) -> list[Any]:
    """The Hessian of `ys` with respect to `xs`, times `v`, without making the Hessian."""
    if len(xs) != len(v):
        raise ValueError(f"xs and v must have the same length, but have {len(xs)} and {len(v)}.")
    pairs = zip(gradients(ys, xs), v)
    return gradients([grad * ops.stop_gradient(part) for grad, part in pairs if grad is not None], xs)
