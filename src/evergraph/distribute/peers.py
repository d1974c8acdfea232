"""The processes that train in step, and the `torch.distributed` group that joins them."""

from __future__ import annotations

import contextlib
import datetime
import os
import socket
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from evergraph import errors
from evergraph.distribute.cluster import ClusterSpec

_DEFAULT_TIMEOUT = 300.0  # seconds


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdigit()):
        raise ValueError(f"The worker address {address!r} is not of the form host:port.")
    return host.strip("[]"), int(port)


class Membership(NamedTuple):
    """One worker's place. Rank 0 is the chief."""

    rank: int = 0
    size: int = 1
    addresses: tuple[str, ...] = ()  # By rank. Empty under torchrun, which has its own meeting place.

    @classmethod
    def in_cluster(cls, cluster: Any, task_type: str | None, task_id: int | None) -> Membership:
        cluster = ClusterSpec(cluster)
        if task_type is None or task_id is None:
            raise ValueError("When `cluster_spec` is given, you must also specify `task_type` and `task_id`.")
        if task_type == "evaluator":  # It only reads the checkpoints.
            return cls()
        jobs = [job for job in ("chief", "worker") if job in cluster.jobs]
        tasks = [(job, index) for job in jobs for index in cluster.task_indices(job)]
        if (task_type, task_id) not in tasks:
            raise ValueError(f"The task {task_type}:{task_id} is no chief or worker of {cluster}.")
        addresses = tuple(cluster.task_address(*task) for task in tasks)
        for address in addresses:
            _host_and_port(address)
        return cls(tasks.index((task_type, task_id)), len(tasks), addresses)

    @classmethod
    def under_torchrun(cls) -> Membership:
        """The place that torchrun's variables describe, or else that of a lone process."""
        if not {"RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"} <= os.environ.keys():
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


class Peers:
    """Connects at the first collective, and again at the one after a failure."""

    def __init__(self, membership: Membership) -> None:
        self.membership = membership
        seconds = float(os.environ.get("EVERGRAPH_COLLECTIVE_TIMEOUT", _DEFAULT_TIMEOUT))
        self._timeout = datetime.timedelta(seconds=seconds)
        self._lock = threading.Lock()
        self._store: Any = None
        self._groups: dict[str, Any] = {}
        self._attempts = 0

    @contextlib.contextmanager
    def talking(self) -> Iterator[None]:
        """Hold the connections for one collective. Any failure of theirs is an UnavailableError."""
        with self._lock:
            try:
                yield
            except (RuntimeError, OSError) as error:
                # Hanging up tells the workers that were waiting for this one, and not for the lost one.
                self._groups, self._store = {}, None
                rank, size, _ = self.membership
                problem = str(error).partition("\n")[0]
            else:
                return
        raise errors.UnavailableError.of(
            f"Worker {rank} of {size} cannot reach the others. One has ended, or did not answer within "
            f"{self._timeout.total_seconds():g} s (EVERGRAPH_COLLECTIVE_TIMEOUT). {problem}"
        )

    def group_for(self, tensor: torch.Tensor) -> Any:
        kind = "nccl" if tensor.is_cuda else "gloo"
        if kind not in self._groups:
            if self._store is None:
                self._store = self._meet()
            self._groups[kind] = self._connect(kind, dist.PrefixStore(kind, self._store))
        return self._groups[kind]

    def _meet(self) -> Any:
        rank, size, addresses = self.membership
        if not addresses:
            store, _, _ = next(dist.rendezvous("env://", timeout=self._timeout))
            # torchrun's store outlives its workers, and still holds the addresses of earlier attempts.
            self._attempts += 1
            restarts = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
            return dist.PrefixStore(f"evergraph/{restarts}/{self._attempts}", store)
        host, port = _host_and_port(addresses[0])
        if rank:
            return dist.TCPStore(host, port, size, False, self._timeout)
        # Left to itself, the store would listen on every interface.
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family).detach()
        return dist.TCPStore(host, port, size, True, self._timeout, master_listen_fd=listener)

    def _connect(self, kind: str, store: Any) -> Any:
        """A group of our own, which leaves torch's default one to the program."""
        rank, size, addresses = self.membership
        if kind == "nccl":
            return dist.ProcessGroupNCCL(store, rank, size, self._timeout)
        host = _host_and_port(addresses[rank])[0] if addresses else os.environ["MASTER_ADDR"]
        if not addresses and os.environ.get("LOCAL_WORLD_SIZE") != str(size):
            return dist.ProcessGroupGloo(store, rank, size, self._timeout)  # MASTER_ADDR may not be ours.
        options = dist.ProcessGroupGloo._Options()
        options._timeout = self._timeout
        options._devices = [dist.ProcessGroupGloo.create_device(hostname=host)]
        return dist.ProcessGroupGloo(store, rank, size, options)


_joined = Peers(Membership())


def join(membership: Membership) -> None:
    """Make this the process's place. Strategies with the same place share their connections."""
    global _joined
    if membership != _joined.membership:
        _joined = Peers(membership)


def joined_peers() -> Peers:
    return _joined
