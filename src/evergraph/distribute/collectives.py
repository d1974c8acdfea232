"""The ops through which workers exchange tensors."""

from __future__ import annotations

import contextlib
import itertools
import zlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from evergraph import errors
from evergraph.distribute.peers import OutOfStep, Peers, joined_peers
from evergraph.graph import Dims, Operation, Tensor, apply_op, get_default_graph
from evergraph.ops.core import UNDEFINED, Effect, KernelContext, define_op, same_shape, with_rank_at_least
from evergraph.platform import logging

if TYPE_CHECKING:
    from evergraph.distribute.ring import Ring

_MERGES: dict[str, Callable[..., torch.Tensor]] = {
    "Add": torch.add,
    "Mul": torch.mul,
    "Min": torch.minimum,
    "Max": torch.maximum,
}
# The hint of a mean that a worker can do without, as when only the chief saves a checkpoint.
_OPTIONAL = "optional"
_OPTIONAL_WAIT_SECS = 10


def _compare_places(ring: Ring, what: str, rows: int = 0, is_optional: bool = False) -> list[int] | None:
    """Each worker's `rows`, once all are at the op that `what` describes. None if an optional one is off.

    The ring matches collectives by their order alone. Without this check, workers that run different
    fetches would add up unrelated tensors, or crash.
    """
    joined_peers().saves_alone = False
    while True:
        notes = torch.tensor([[zlib.crc32(what.encode()), rows, is_optional]] * ring.size)
        ring.all_gather(notes.unbind())
        checksums, all_rows, optional = notes.T.tolist()
        if len(set(checksums)) == 1:
            return all_rows
        if is_optional:
            return None
        if not any(optional):
            raise OutOfStep(
                f"The workers are out of step: this one is at {what}, and another is not. All must build "
                "the same collective ops, with the same shapes, and run them in the same order."
            )


def _exchange(
    context: KernelContext, dtype: torch.dtype, what: str, rows: int = 0
) -> contextlib.AbstractContextManager[tuple[Ring, list[int]]]:
    return _meeting(context.op.attrs["group_size"], context.check_cancelled, dtype, what, rows)


@contextlib.contextmanager
def _meeting(
    group_size: int, check_cancelled: Callable[[], None], dtype: torch.dtype, what: str, rows: int
) -> Iterator[tuple[Ring, list[int]]]:
    """The ring, with all workers at this op, and the `rows` of each."""
    peers = joined_peers()
    if group_size != peers.membership.size:
        raise errors.FailedPreconditionError.of(
            f"The op is for {group_size} workers, but this process is one of {peers.membership.size}. "
            "Make a MultiWorkerMirroredStrategy first, under TF_CONFIG or torchrun."
        )
    with peers.talking(check_cancelled) as ring:
        yield ring, _compare_places(ring, f"{what} in {dtype}", rows) or []


def chiefs_parts(
    make: Callable[[], list[bytes]], group_size: int, what: str, check_cancelled: Callable[[], None]
) -> list[bytes]:
    """On every worker, what `make` gives on the chief. The others do not call it."""
    parts = make() if joined_peers().membership.rank == 0 else []
    with _meeting(group_size, check_cancelled, torch.uint8, what, len(parts)) as (ring, counts):
        if not counts[0]:
            return []
        ends = torch.tensor(np.cumsum([len(part) for part in parts] or [0] * counts[0]), dtype=torch.int64)
        ring.broadcast(ends, 0)
        joined = bytearray(b"".join(parts) if parts else int(ends[-1]))
        ring.broadcast(torch.frombuffer(joined, dtype=torch.uint8), 0)
    return parts or [bytes(joined[start:end]) for start, end in itertools.pairwise([0, *ends.tolist()])]


def _own_buffer(value: torch.Tensor, device: torch.device | str = "cpu") -> torch.Tensor:
    return value.to(device, copy=True, memory_format=torch.contiguous_format)


def _others_stir(peers: Peers, ring: Ring) -> bool:
    """The others speak first, so that the chief can give up on them and leave nothing half said."""
    patience = ring.patience._replace(seconds=0 if peers.saves_alone else _OPTIONAL_WAIT_SECS)
    if ring.rank or ring.preceding.hears_within(patience):
        return True
    if not peers.saves_alone:
        logging.warning("The other workers are not saving, so ON_READ variables get the chief's own mean.")
    peers.saves_alone = True
    return False


def _mean_or_own(value: torch.Tensor, what: str, context: KernelContext) -> torch.Tensor:
    peers = joined_peers()
    if peers.is_connected:
        with contextlib.suppress(errors.UnavailableError), peers.talking(context.check_cancelled) as ring:
            if _others_stir(peers, ring) and _compare_places(ring, what, is_optional=True):
                ring.all_reduce(result := _own_buffer(value), torch.add)
                return result.div_(ring.size).to(value.device)
    return value


@define_op("CollectiveReduce", shape=same_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES)
def _reduce_kernel(
    value: torch.Tensor,
    *,
    group_size: int,
    instance_key: int,
    merge_op: str,
    final_op: str,
    communication_hint: str,
    context: KernelContext,
) -> torch.Tensor:
    if group_size == 1:
        return value
    if communication_hint == _OPTIONAL:
        return _mean_or_own(value, f"mean {instance_key} of {list(value.shape)} {value.dtype}", context)
    by_nccl = communication_hint == "nccl" and value.is_cuda
    result = _own_buffer(value, value.device if by_nccl else "cpu")
    what = f"reduction {instance_key} of shape {list(value.shape)}{' by NCCL' * by_nccl}"
    with _exchange(context, value.dtype, what) as (ring, _):
        if by_nccl:
            joined_peers().nccl().all_reduce(result, merge_op)
        else:
            ring.all_reduce(result, _MERGES[merge_op])
    result = result.to(value.device)
    if final_op == "Id":
        return result
    return result.div_(group_size, rounding_mode=None if result.is_floating_point() else "trunc")


def _broadcast(buffer: torch.Tensor, context: KernelContext, sends: bool) -> torch.Tensor:
    what = f"broadcast {context.op.attrs['instance_key']} of shape {list(buffer.shape)}"
    with _exchange(context, buffer.dtype, what, int(sends)) as (ring, senders):
        if sum(senders) != 1:
            raise OutOfStep(f"Exactly one worker must send {what}, but {sum(senders)} do")
        ring.broadcast(buffer, senders.index(1))
    return buffer


def _declared_shape(op: Operation) -> Dims:
    return op.attrs["shape"]


@define_op(
    "CollectiveBcastSend", shape=_declared_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES
)
def _send_kernel(value: torch.Tensor, *, group_size: int, context: KernelContext) -> torch.Tensor:
    return value if group_size == 1 else _broadcast(_own_buffer(value), context, True).to(value.device)


@define_op(
    "CollectiveBcastRecv", shape=_declared_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES
)
def _receive_kernel(
    *, T: torch.dtype, shape: Any, context: KernelContext, device: torch.device
) -> torch.Tensor:
    kind = torch.float32 if T is torch.float16 else T  # The sender's kernel gets its value widened.
    return _broadcast(torch.empty(shape, dtype=kind), context, False).to(device, T)


def _gather_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return None if dims is None else (dims[0] and dims[0] * op.attrs["group_size"], *dims[1:])


@define_op("CollectiveGather", shape=_gather_shape, gradient=UNDEFINED, effects=Effect.WAITS | Effect.WRITES)
def _gather_kernel(
    value: torch.Tensor, *, group_size: int, instance_key: int, context: KernelContext
) -> torch.Tensor:
    if group_size == 1:
        return value
    what = f"gathering {instance_key} of rows of shape {list(value.shape[1:])}"
    with _exchange(context, value.dtype, what, len(value)) as (ring, all_rows):
        result = torch.empty((sum(all_rows), *value.shape[1:]), dtype=value.dtype)
        parts = result.split(all_rows)
        parts[ring.rank].copy_(value)
        ring.all_gather(parts)
    return result.to(value.device)


class _InstanceKeys(itertools.count):
    """Numbers a graph's collectives, which all workers build in the same order."""


def collective(op_type: str, inputs: list[Tensor], group_size: int, **attrs: Any) -> Tensor:
    key = next(get_default_graph().extension(_InstanceKeys))
    return apply_op(op_type, inputs, group_size=group_size, group_key=1, instance_key=key, **attrs)


def mean_if_all_come(value: Tensor, group_size: int, key: str) -> Tensor:
    """The mean over the workers if all run this now, and else `value`. Not all of them need build it."""
    return apply_op(
        "CollectiveReduce",
        [value],
        group_size=group_size,
        group_key=1,
        instance_key=zlib.crc32(key.encode()) >> 1,
        merge_op="Add",
        final_op="Div",
        subdiv_offsets=[0],
        communication_hint=_OPTIONAL,
    )
