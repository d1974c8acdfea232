"""The tasks that a session can see, and on which of them an op's state lives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph.distribute.peers import joined_peers
from evergraph.distribute.servers import operations
from evergraph.graph import DeviceSpec, Operation
from evergraph.ops.core import Cell

Task = tuple[str, int]


def task_name(job: str, index: int) -> str:
    return f"/job:{job}/replica:0/task:{index}"


def _fits(spec: DeviceSpec, task: Task) -> bool:
    return not spec.replica and spec.job in (None, task[0]) and spec.task in (None, task[1])


def _with_its_users(variable: Operation) -> str:
    """What a variable's device leaves open, the ops that work on it decide."""
    spec = DeviceSpec.from_string(variable.device)
    for user in variable.outputs[0].consumers():
        asked = DeviceSpec.from_string(user.device)
        if operations.kind_used_by(user.type) is Cell and asked.job and spec.job in (None, asked.job):
            spec = asked.make_merged_spec(spec)
    return spec.to_string()


class Tasks:
    """The target that `definition` describes, reached at `address`, and the tasks that pass the filters."""

    def __init__(self, definition: Any, address: str, device_filters: Sequence[str]) -> None:
        self.own: Task = definition.job_name, definition.task_index
        filters = [DeviceSpec.from_string(name) for name in device_filters or [""]]
        listed = {
            (job.name, index): job.tasks[index] for job in definition.cluster.job for index in job.tasks
        }
        self.addresses = {
            task: address if task == self.own else listed[task]
            for task in sorted(listed, key=lambda task: task_name(*task))
            if task == self.own or any(_fits(spec, task) for spec in filters)
        }
        self._chosen: dict[Operation, Task] = {}

    def matching(self, spec: DeviceSpec) -> list[Task]:
        if spec.job is None and joined_peers().membership.size > 1:
            return [self.own]  # Each of a strategy's workers calls its own devices those of task 0.
        return [task for task in self.addresses if _fits(spec, task)]

    def may_be_own(self, op: Operation) -> bool:
        return self.own in self.matching(DeviceSpec.from_string(op.device))

    def of(self, op: Operation) -> Task:
        """The first by name that fits, as in 1.15. So all workers share a variable that has no device."""
        if op not in self._chosen:
            device = _with_its_users(op) if operations.kind_made_by(op.type) is Cell else op.device
            self._chosen[op] = next(iter(self.matching(DeviceSpec.from_string(device))), self.own)
        return self._chosen[op]
