"""The tasks of a cluster, and the rule that spreads variables over its parameter servers."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tensorboard.compat.proto.cluster_pb2 import ClusterDef

from evergraph.graph import DeviceSpec, Operation

_SERVER_OPS = (
    *("Variable", "VariableV2", "VarHandleOp", "ResourceConditionalAccumulator"),
    *("MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable"),
    *("MutableHashTableV2", "MutableHashTableOfTensorsV2", "MutableDenseHashTableV2"),
)


def _addresses(job: Any, tasks: Any) -> dict[int, str]:
    if not isinstance(job, (str, bytes)):
        raise TypeError(f"Job name {job!r} must be bytes or unicode")
    if not isinstance(tasks, (list, tuple, Mapping)):
        raise TypeError(f"The tasks for job {job!r} must be a list or a dictionary from integers to strings.")
    addresses = dict(tasks if isinstance(tasks, Mapping) else enumerate(tasks))
    for address in addresses.values():
        if not isinstance(address, (str, bytes)):
            raise TypeError(f"Task address {address!r} must be bytes or unicode")
    return dict(sorted(addresses.items()))


class ClusterSpec:
    """For each job, the addresses of its tasks: a list, or a dict by index that may have gaps."""

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster._jobs
        elif isinstance(cluster, ClusterDef):
            cluster = {job.name: job.tasks for job in cluster.job}
        elif not isinstance(cluster, dict):
            raise TypeError(
                "`cluster` must be a dictionary mapping one or more job names to lists of network "
                f"addresses, or a `ClusterDef` protocol buffer, not {cluster!r}"
            )
        self._jobs: dict[str, dict[int, str]] = {job: _addresses(job, cluster[job]) for job in cluster}

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return self._jobs == (other._jobs if isinstance(other, ClusterSpec) else other)

    def __str__(self) -> str:
        return f"ClusterSpec({dict(sorted(self.as_dict().items()))})"

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def _tasks(self, job_name: str) -> dict[int, str]:
        if job_name not in self._jobs:
            raise ValueError(f"No such job in cluster: {job_name!r}. It has {self.jobs}.")
        return self._jobs[job_name]

    def num_tasks(self, job_name: str) -> int:
        return len(self._tasks(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        return list(self._tasks(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        tasks = self._tasks(job_name)
        if task_index not in tasks:
            raise ValueError(f"No task with index {task_index!r} in job {job_name!r}. It has {list(tasks)}.")
        return tasks[task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        """The addresses by index, with None in the gaps."""
        tasks = self._tasks(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def as_dict(self) -> dict[str, Any]:
        """Each job's addresses as a list, or as a dict where it has gaps or no tasks."""
        return {
            job: list(tasks.values()) if tasks and max(tasks) == len(tasks) - 1 else dict(tasks)
            for job, tasks in self._jobs.items()
        }

    def as_cluster_def(self) -> Any:
        return ClusterDef(job=[{"name": job, "tasks": tasks} for job, tasks in sorted(self._jobs.items())])


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Sequence[str] | None = None,
    ps_strategy: Callable[[Operation], int] | None = None,
) -> Callable[[Operation], str] | None:
    """A rule for `tf.device` that puts variables on the servers in turn, and other ops on the worker.

    `ps_strategy(op)` may choose the task instead. Without servers the result is None.
    """
    server, worker = (DeviceSpec.from_string(device or "") for device in (ps_device, worker_device))
    if cluster is not None:
        ps_tasks = len(ClusterSpec(cluster).as_dict().get(server.job or "", ()))
    if not ps_tasks:
        return None
    if not (ps_strategy is None or callable(ps_strategy)):
        raise TypeError(f"ps_strategy must be callable, not {ps_strategy!r}")
    turns = itertools.cycle(range(ps_tasks))

    def place(op: Operation) -> str:
        if op.device and not merge_devices:
            return op.device
        asked, chosen = DeviceSpec.from_string(op.device or ""), worker
        op_type = getattr(op, "type", None) or op.op  # type: ignore[attr-defined]  # A NodeDef has `op`.
        if ps_device and op_type in (_SERVER_OPS if ps_ops is None else ps_ops):
            chosen = server
            if server.job and asked.job in (None, server.job):
                chosen = server.replace(task=ps_strategy(op) if ps_strategy else next(turns))
        return chosen.make_merged_spec(asked).to_string()

    return place
