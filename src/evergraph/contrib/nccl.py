"""NCCL's reductions over tensors on several devices, from ordinary ops."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from evergraph import ops
from evergraph.graph import Tensor, device


def _check_placed(tensors: Sequence[Tensor]) -> None:
    if not tensors:
        raise ValueError("Must pass >0 tensors to reduce operations")
    for tensor in tensors:
        if not tensor.device:
            raise ValueError(f"Device assignment required for nccl collective ops: {tensor.name} has none.")


def _reduce(combine: Callable[[Tensor, Tensor], Tensor], tensors: Sequence[Tensor]) -> Tensor:
    _check_placed(tensors)
    return functools.reduce(combine, tensors)


def _all_reduce(combine: Callable[[Tensor, Tensor], Tensor], tensors: Sequence[Tensor]) -> list[Tensor]:
    """The result, once on each tensor's device."""
    result, copies = _reduce(combine, tensors), []
    for tensor in tensors:
        with device(tensor.device):
            copies.append(ops.identity(result, name="NcclAllReduce"))
    return copies


def broadcast(tensor: Tensor) -> Tensor:
    """A copy that ops on any device can read."""
    _check_placed([tensor])
    return ops.identity(tensor, name="NcclBroadcast")


reduce_sum = functools.partial(_reduce, ops.add)
all_sum, all_prod, all_min, all_max = (
    functools.partial(_all_reduce, combine) for combine in (ops.add, ops.multiply, ops.minimum, ops.maximum)
)
