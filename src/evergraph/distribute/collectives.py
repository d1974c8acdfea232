"""The ops through which workers exchange tensors. `torch.distributed` does the exchanging."""

from __future__ import annotations

import contextlib
import itertools
import zlib
from collections.abc import Iterator
from typing import Any

import torch
import torch.distributed as dist

from evergraph import errors
from evergraph.distribute.peers import joined_peers
from evergraph.graph import Dims, Operation, Tensor, apply_op, get_default_graph
from evergraph.ops.core import (
    UNDEFINED,
    Effect,
    define_op,
    require,
    same_shape,
    with_rank_at_least,
)

_MERGES = {"Add": "SUM", "Mul": "PRODUCT", "Min": "MIN", "Max": "MAX"}


@contextlib.contextmanager
def _exchange(
    like: torch.Tensor, group_size: int, what: str, rows: int = 0
) -> Iterator[tuple[Any, list[int]]]:
    """The group and each worker's `rows`, once all are known to be at the same op, which `what` describes.

    The groups match collectives by their order alone. Without this check, workers that run different
    fetches would add up unrelated tensors, or crash.
    """
    peers = joined_peers()
    if group_size != peers.membership.size:
        raise errors.FailedPreconditionError.of(
            f"The op is for {group_size} workers, but this process is one of {peers.membership.size}. "
            "Make a MultiWorkerMirroredStrategy first, under TF_CONFIG or torchrun."
        )
    own = torch.tensor([zlib.crc32(f"{what} {like.dtype}".encode()), rows])
    notes = [torch.empty_like(own) for _ in range(group_size)]
    with peers.talking():
        peers.group_for(own).allgather([notes], [own]).wait()
        checksums, all_rows = torch.stack(notes).T.tolist()
        if len(set(checksums)) > 1:
            raise errors.InvalidArgumentError.of(
                f"The workers are out of step: this one is at {what}, and another is not. All must build "
                "the same collective ops, with the same shapes, and run them in the same order."
            )
        yield peers.group_for(like), all_rows


def _own_buffer(value: torch.Tensor) -> torch.Tensor:
    return value.clone(memory_format=torch.contiguous_format)


@define_op("CollectiveReduce", shape=same_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES)
def _reduce_kernel(
    value: torch.Tensor, *, group_size: int, instance_key: int, merge_op: str, final_op: str
) -> torch.Tensor:
    if group_size == 1:
        return value
    result = _own_buffer(value)
    with _exchange(value, group_size, f"reduction {instance_key} of shape {list(value.shape)}") as (group, _):
        group.allreduce([result], getattr(dist.ReduceOp, _MERGES[merge_op])).wait()
    if final_op == "Id":
        return result
    return result.div_(group_size, rounding_mode=None if result.is_floating_point() else "trunc")


def _broadcast(buffer: torch.Tensor, group_size: int, instance_key: int, sends: bool) -> torch.Tensor:
    what = f"broadcast {instance_key} of shape {list(buffer.shape)}"
    with _exchange(buffer, group_size, what, int(sends)) as (group, senders):
        require(sum(senders) == 1, "Exactly one worker must send {}, but {} do", what, sum(senders))
        options = dist.BroadcastOptions()
        options.rootRank = senders.index(1)
        group.broadcast([buffer], options).wait()
    return buffer


def _declared_shape(op: Operation) -> Dims:
    return op.attrs["shape"]


@define_op(
    "CollectiveBcastSend", shape=_declared_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES
)
def _send_kernel(value: torch.Tensor, *, group_size: int, instance_key: int) -> torch.Tensor:
    return value if group_size == 1 else _broadcast(_own_buffer(value), group_size, instance_key, True)


@define_op(
    "CollectiveBcastRecv", shape=_declared_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES
)
def _receive_kernel(
    *, T: torch.dtype, shape: Any, group_size: int, instance_key: int, device: torch.device
) -> torch.Tensor:
    kind = torch.float32 if T is torch.float16 else T  # The sender's kernel gets its value widened.
    return _broadcast(torch.empty(shape, dtype=kind, device=device), group_size, instance_key, False).to(T)


def _gather_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return None if dims is None else (dims[0] and dims[0] * op.attrs["group_size"], *dims[1:])


@define_op("CollectiveGather", shape=_gather_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES)
def _gather_kernel(value: torch.Tensor, *, group_size: int, instance_key: int) -> torch.Tensor:
    if group_size == 1:
        return value
    what = f"gathering {instance_key} of rows of shape {list(value.shape[1:])}"
    with _exchange(value, group_size, what, len(value)) as (group, all_rows):
        padded = value.new_zeros((max(all_rows), *value.shape[1:]))  # The groups need equal sizes.
        padded[: len(value)] = value
        parts = [torch.empty_like(padded) for _ in all_rows]
        group.allgather([parts], [padded]).wait()
    return torch.cat([part[:rows] for part, rows in zip(parts, all_rows)])


class _InstanceKeys(itertools.count):
    """Numbers a graph's collectives, which all workers build in the same order."""


def collective(op_type: str, inputs: list[Tensor], group_size: int, **attrs: Any) -> Tensor:
    key = next(get_default_graph().extension(_InstanceKeys))
    return apply_op(op_type, inputs, group_size=group_size, group_key=1, instance_key=key, **attrs)
