"""Reductions between GPUs by NCCL, which neither checks its peers nor encrypts. A program must ask for it."""

from __future__ import annotations

import datetime
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import torch
import torch.distributed as dist

from evergraph.distribute.addresses import listening_socket
from evergraph.distribute.membership import Membership

if TYPE_CHECKING:
    from evergraph.distribute.ring import Ring

_MERGES = {"Add": "SUM", "Mul": "PRODUCT", "Min": "MIN", "Max": "MAX"}


class NcclGroup:
    """A group of our own, which leaves torch's default one to the program."""

    def __init__(self, membership: Membership, ring: Ring) -> None:
        timeout, host = datetime.timedelta(seconds=ring.patience.seconds), membership.host_of(0)
        port_and_prefix = torch.tensor([0, secrets.randbits(63)])
        if ring.rank == 0:
            # Left to itself, the store would listen on every interface.
            listener = listening_socket(membership.own_host())
            port_and_prefix[0] = listener.getsockname()[1]
        ring.broadcast(port_and_prefix, 0)
        port, prefix = port_and_prefix.tolist()
        own = listener.detach() if ring.rank == 0 else None
        shared = dist.TCPStore(host, port, ring.size, ring.rank == 0, timeout, master_listen_fd=own)
        # torch's stubs lack this constructor, and the group's collectives.
        make_group = cast(Callable[..., dist.ProcessGroup], dist.ProcessGroupNCCL)
        self._group = make_group(dist.PrefixStore(str(prefix), shared), ring.rank, ring.size, timeout)

    def all_reduce(self, tensor: torch.Tensor, merge_op: str) -> None:
        self._group.allreduce([tensor], getattr(dist.ReduceOp, _MERGES[merge_op])).wait()
