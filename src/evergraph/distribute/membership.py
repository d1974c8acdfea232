"""A worker's place among those that train in step."""

from __future__ import annotations

import ipaddress
import os
from typing import Any, NamedTuple

from evergraph.distribute.addresses import EVERY_INTERFACE, host_and_port, listening_address
from evergraph.distribute.cluster import ClusterSpec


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
            host_and_port(address)
        return cls(tasks.index((task_type, task_id)), len(tasks), addresses)

    @classmethod
    def under_torchrun(cls) -> Membership:
        """The place that torchrun's variables describe, or else that of a lone process."""
        if not {"RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"} <= os.environ.keys():
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))

    def _is_one_torchrun(self) -> bool:
        return os.environ.get("LOCAL_WORLD_SIZE") == str(self.size)

    def own_host(self) -> str:
        """Where this worker listens. Across machines, torchrun names only the chief's."""
        if self.addresses:
            return listening_address(*host_and_port(self.addresses[self.rank]))[0]
        return "127.0.0.1" if self._is_one_torchrun() else EVERY_INTERFACE

    def host_of(self, rank: int, seen_at: str = "127.0.0.1") -> str:
        """Where the others reach a worker, whose call came to the chief from `seen_at`."""
        if self.addresses:
            return host_and_port(self.addresses[rank])[0]
        if self._is_one_torchrun():
            return "127.0.0.1"
        return os.environ["MASTER_ADDR"] if ipaddress.ip_address(seen_at).is_loopback else seen_at
