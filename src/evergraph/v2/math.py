"""Reductions, norms and counts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, dtypes, name_scope
from evergraph.v2.naming import named_after


def _reduction(original: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @named_after(original)
    def reduce(
        input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
    ) -> Tensor:
        return original(input_tensor, axis, keepdims, name)

    return reduce


reduce_all = _reduction(ops.reduce_all)
reduce_any = _reduction(ops.reduce_any)
reduce_logsumexp = _reduction(ops.reduce_logsumexp)
reduce_max = _reduction(ops.reduce_max)
reduce_mean = _reduction(ops.reduce_mean)
reduce_min = _reduction(ops.reduce_min)
reduce_prod = _reduction(ops.reduce_prod)
reduce_sum = _reduction(ops.reduce_sum)


def argmax(
    input: TensorLike, axis: TensorLike = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return ops.argmax(input, axis, name, output_type=output_type)


def argmin(
    input: TensorLike, axis: TensorLike = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return ops.argmin(input, axis, name, output_type=output_type)


def count_nonzero(
    input: TensorLike,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    return ops.count_nonzero(input, axis, keepdims, dtype, name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    weights: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    return ops.confusion_matrix(labels, predictions, num_classes, dtype, name, weights)


def in_top_k(targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None) -> Tensor:
    """Version 1 takes the predictions first."""
    return ops.in_top_k(predictions, targets, k, name)


def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Any:
    with name_scope(name, "scalar_mul", [x]) as scope:
        return ops.scalar_mul(scalar, x, scope)


def softmax(logits: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    return ops.softmax(logits, axis, name)


def log_softmax(logits: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    return ops.log_softmax(logits, axis, name)


def l2_normalize(
    x: TensorLike, axis: TensorLike = None, epsilon: float = 1e-12, name: str | None = None
) -> Tensor:
    return ops.l2_normalize(x, axis, epsilon, name)


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    return ops.linalg.norm(tensor, ord, axis, keepdims, name)
