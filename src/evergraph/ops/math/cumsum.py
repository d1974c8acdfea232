"""Running sums and products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, define_op, require, same_shape
from evergraph.ops.math.elementwise import Kernel, describe


def _scan_back(op_type: str, op: Operation, x: Tensor) -> Tensor:
    """Scan `x` against the direction of `op`: each position then collects the results that it fed."""
    return apply_op(
        op_type, [x, op.inputs[1]], exclusive=op.attrs["exclusive"], reverse=not op.attrs["reverse"]
    )


def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [_scan_back("Cumsum", op, grad), None]


def _product_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    # At a zero this is NaN, as in TensorFlow.
    products = apply_op("Cumprod", op.inputs, exclusive=op.attrs["exclusive"], reverse=op.attrs["reverse"])
    return [_scan_back("Cumsum", op, ops.conj(products) * grad) / ops.conj(op.inputs[0]), None]


def _logsumexp_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """The positive and the negative weights are added up apart, each as logarithms."""

    def through(logs: Tensor) -> Tensor:
        return ops.exp(_scan_back("CumulativeLogsumexp", op, logs - op.outputs[0]) + op.inputs[0])

    positive = ops.where_v2(grad > 0, ops.log(grad), grad.dtype.min)
    negative = ops.where_v2(grad < 0, ops.log(-grad), grad.dtype.min)
    return [through(positive) - through(negative), None]


def _logsumexp(x: torch.Tensor, axis: int) -> torch.Tensor:
    return x.clamp(min=torch.finfo(x.dtype).min).logcumsumexp(axis)


def _define_scan(op_type: str, scan: Kernel, identity: Callable[[torch.dtype], float], gradient: Any) -> None:
    @define_op(op_type, shape=same_shape, gradient=gradient, effects=PURE)
    def kernel(x: torch.Tensor, along: np.ndarray, *, exclusive: bool, reverse: bool) -> torch.Tensor:
        require(along.ndim == 0, "ScanOp: axis must be a scalar, not {}", along.shape)
        axis = int(along)
        require(
            -x.ndim <= axis < x.ndim,
            "Expected scan axis in the range [{}, {}), but got {}",
            -x.ndim,
            x.ndim,
            axis,
        )
        result = scan(x.flip(axis) if reverse else x, axis)
        if exclusive and x.numel():
            result = result.roll(1, axis)
            result.select(axis, 0).fill_(identity(x.dtype))
        return result.flip(axis) if reverse else result


_define_scan("Cumsum", lambda x, axis: x.cumsum(axis, dtype=x.dtype), lambda _: 0, _sum_gradient)
_define_scan("Cumprod", lambda x, axis: x.cumprod(axis, dtype=x.dtype), lambda _: 1, _product_gradient)
_define_scan("CumulativeLogsumexp", _logsumexp, lambda dtype: torch.finfo(dtype).min, _logsumexp_gradient)


class ScanBuilder(Protocol):
    def __call__(
        self,
        x: TensorLike,
        axis: TensorLike = 0,
        exclusive: bool = False,
        reverse: bool = False,
        name: str | None = None,
    ) -> Tensor: ...


def _builder(public_name: str, op_type: str, noun: str) -> ScanBuilder:
    def build(
        x: TensorLike,
        axis: TensorLike = 0,
        exclusive: bool = False,
        reverse: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return apply_op(op_type, [x, axis], name=name, exclusive=exclusive, reverse=reverse)

    describe(
        build,
        public_name,
        f"The running {noun} along `axis`. If `exclusive`, each leaves its own element out.",
    )
    return build


cumsum = _builder("cumsum", "Cumsum", "sums")
cumprod = _builder("cumprod", "Cumprod", "products")
cumulative_logsumexp = _builder(
    "cumulative_logsumexp", "CumulativeLogsumexp", "logarithms of sums of exponentials"
)
