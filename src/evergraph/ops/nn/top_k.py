"""The largest entries along the last axis, and whether a class is among them."""

from __future__ import annotations

import functools
import heapq
import math
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, name_scope
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    known_value,
    merge_size,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.math.nonfinite import without_nan


def _known_count(tensor: Tensor) -> int | None:
    with_rank(tensor.dims, 0)
    value = known_value(tensor)
    if value is not None and value < 0:
        raise ValueError(f"Dimension size, given by scalar input 1, must be non-negative but is {value}")
    return None if value is None else int(value)


def _top_k_shape(op: Operation) -> list[Dims]:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    k = op.attrs["k"] if op.type == "TopK" else _known_count(op.inputs[1])
    if dims is None:
        return [None, None]
    if k is not None and dims[-1] is not None and dims[-1] < k:
        raise ValueError(f"input must have last dimension >= k = {k} but is {dims[-1]}")
    return [(*dims[:-1], k)] * 2


def _last_size(shape: Tensor) -> Tensor:
    return ops.gather(ops.cast(shape, "int64"), ops.size(shape) - 1)


def _top_k_gradient(op: Operation, grad: Tensor, _: Tensor | None) -> list[Tensor | None]:
    """Each gradient is put at its element's position in the flattened input."""
    shape = ops.shape(op.inputs[0])
    columns = ops.reshape(op.outputs[1], ops.stack([-1, _last_size(ops.shape(op.outputs[1]))]))
    width = _last_size(shape)
    row_starts = ops.expand_dims(ops.range(0, ops.cast(ops.shape(columns)[0], "int64") * width, width), -1)
    places = ops.expand_dims(ops.reshape(columns + ops.cast(row_starts, "int32"), [-1]), -1)
    flat = ops.scatter_nd(places, ops.reshape(grad, [-1]), [ops.reduce_prod(shape)])
    return [ops.reshape(flat, shape), *(ops.zeros([], "int32") for _ in op.inputs[1:])]


def _rank_with_nan(a: tuple[float, int], b: tuple[float, int]) -> int:
    return (a[0] > b[0]) - (a[0] < b[0]) or a[1] - b[1]


def _contenders(rows: torch.Tensor, k: int) -> torch.Tensor:
    """A mask that spares the heap most entries: those that `k` earlier ones have beaten already."""
    mask, seen = torch.ones_like(rows, dtype=torch.bool), k + 1
    while seen < rows.shape[1]:
        mask[:, seen : 2 * seen] = rows[:, seen : 2 * seen] > rows[:, :seen].topk(k).values[:, -1:]
        seen *= 2
    return mask


def _by_heap(x: torch.Tensor, k: int, ordered: bool, has_nan: bool) -> torch.Tensor:
    """The indices that a heap of the best `k` ends with. TensorFlow returns that heap if it need not sort."""
    rows = x.reshape(-1, x.shape[-1]).cpu()
    masks = torch.ones_like(rows, dtype=torch.bool) if has_nan else _contenders(rows, k)
    found = []
    for row, mask in zip(rows.numpy(), masks.numpy()):
        (columns,) = mask.nonzero()
        entries: list[Any] = list(zip(row[columns].tolist(), (-columns).tolist()))
        if has_nan:
            entries = list(map(functools.cmp_to_key(_rank_with_nan), entries))
        heap = entries[: k + 1]
        heapq.heapify(heap)
        heapq.heappop(heap)
        for entry in entries[k + 1 :]:
            if heap[0] < entry:
                heapq.heapreplace(heap, entry)
        if ordered:
            heap = [heapq.heappop(heap) for _ in range(k)][::-1]
        found.append([-(entry.obj if has_nan else entry)[1] for entry in heap])
    return torch.tensor(found, device=x.device).view(*x.shape[:-1], k)


@define_op("TopKV2", shape=_top_k_shape, gradient=_top_k_gradient, effects=PURE)
def _top_k_kernel(x: torch.Tensor, k: int, *, sorted: bool) -> tuple[torch.Tensor, torch.Tensor]:
    require(x.ndim >= 1, "input must be >= 1-D")
    require(k >= 0, "Need k >= 0, got {}", k)
    require(x.shape[-1] >= k, "input must have at least k columns. Had {}, needed {}", x.shape[-1], k)
    if k == 1:
        values, indices = without_nan(x, -math.inf).max(-1, keepdim=True)
        if x.is_floating_point() and values.isneginf().any():  # A row of nothing but NaN gives that.
            values = values.masked_fill(x.isnan().all(-1, keepdim=True), math.nan)
        return values, indices.int()
    if k == x.shape[-1]:
        values, indices = x.sort(descending=True, stable=True)
        return values, indices.int()
    values, indices = x.topk(k + 1)
    has_nan = bool(values[..., :1].isnan().any())
    if (has_nan or not sorted) and k and x.numel():
        indices = _by_heap(x, k, sorted, has_nan)
        values = x.gather(-1, indices)
    elif k and (values[..., k] == values[..., k - 1]).any():
        # Ties go to the lowest index. Where one decides what is left out, only a full sort finds that.
        values, indices = x.sort(descending=True, stable=True)
    elif (values[..., 1:] == values[..., :-1]).any():
        columns = indices[..., :k].sort().values
        values, order = x.gather(-1, columns).sort(descending=True, stable=True)
        indices = columns.gather(-1, order)
    return values[..., :k], indices[..., :k].int()


@define_op("TopK", shape=_top_k_shape, gradient=_top_k_gradient, effects=PURE)
def _old_top_k_kernel(x: torch.Tensor, *, k: int, sorted: bool) -> tuple[torch.Tensor, torch.Tensor]:
    return _top_k_kernel(x, k, sorted=sorted)


def top_k(input: TensorLike, k: TensorLike = 1, sorted: bool = True, name: str | None = None) -> Any:
    """The `values` and `indices` of the `k` largest entries of each row; if `sorted`, the largest first."""
    return apply_op("TopKV2", [input, k], name=name, sorted=sorted)


def _in_top_k_shape(op: Operation) -> Dims:
    return (merge_size(with_rank(op.inputs[0].dims, 2)[0], with_rank(op.inputs[1].dims, 1)[0]),)


@define_op("InTopKV2", shape=_in_top_k_shape, gradient=UNDEFINED, effects=PURE)
def _in_top_k_kernel(predictions: torch.Tensor, targets: torch.Tensor, k: int) -> torch.Tensor:
    require(
        predictions.ndim == 2 and targets.shape == predictions.shape[:1],
        "First dimension of 2-dimensional predictions {} must match length of targets {}",
        predictions.shape,
        targets.shape,
    )
    columns = targets.long().clamp(0, predictions.shape[1] - 1)
    better = (predictions > predictions.gather(1, columns.unsqueeze(1))).sum(1)
    # This is several times as fast as `isfinite`.
    return (better < k) & (columns == targets) & ((predictions * 0).sum(1) == 0)


@define_op("InTopK", shape=_in_top_k_shape, gradient=UNDEFINED, effects=PURE)
def _old_in_top_k_kernel(predictions: torch.Tensor, targets: torch.Tensor, *, k: int) -> torch.Tensor:
    return _in_top_k_kernel(predictions, targets, k)


def in_top_k(predictions: TensorLike, targets: TensorLike, k: TensorLike, name: str | None = None) -> Tensor:
    """Whether fewer than `k` classes score above the target. False for a row that is not all finite."""
    with name_scope(name, "in_top_k"):
        return apply_op("InTopKV2", [predictions, targets, k], name=name)


def _nth_element_shape(op: Operation) -> Dims:
    dims, n = with_rank_at_least(op.inputs[0].dims, 1), _known_count(op.inputs[1])
    if dims is None:
        return None
    if n is not None and dims[-1] is not None and dims[-1] <= n:
        raise ValueError(f"Input must have last dimension > n = {n} but is {dims[-1]}")
    return dims[:-1]


def _nth_element_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    ties = ops.cast(ops.equal(ops.expand_dims(op.outputs[0], -1), op.inputs[0]), grad.dtype)
    grad = ops.expand_dims(grad, -1)
    return [ops.div(ties, ops.expand_dims(ops.reduce_sum(ties, -1), -1)) * grad, None]


@define_op("NthElement", shape=_nth_element_shape, gradient=_nth_element_gradient, effects=PURE)
def _nth_element_kernel(x: torch.Tensor, n: int, *, reverse: bool) -> torch.Tensor:
    require(
        x.ndim >= 1 and 0 <= n < x.shape[-1], "Input must have at least n+1 columns: n = {} in {}", n, x.shape
    )
    return x.kthvalue(x.shape[-1] - n if reverse else n + 1).values


def nth_element(input: TensorLike, n: TensorLike, reverse: bool = False, name: str | None = None) -> Tensor:
    """What would be at position `n` of each row after sorting it."""
    return apply_op("NthElement", [input, n], name=name, reverse=reverse)
