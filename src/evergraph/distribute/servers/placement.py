"""Where a session's ops run when its target is a task of a cluster."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

from evergraph import errors
from evergraph.distribute.servers import operations
from evergraph.distribute.servers.batching import batch_calls
from evergraph.distribute.servers.calls import RemoteHandle
from evergraph.distribute.servers.lowering import Lowering
from evergraph.distribute.servers.peer import Peer
from evergraph.distribute.servers.service import SERVICES, task_name
from evergraph.distribute.servers.settings import Settings
from evergraph.graph import DeviceSpec, Operation
from evergraph.ops.core import Cell, KernelContext
from evergraph.ops.core.binding import Kernel, bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.runtime.devices import LOCAL_TASK, DeviceAttributes, Placement
from evergraph.runtime.program import Node, Program

Task = tuple[str, int]


def _outlives_sessions(node: Node) -> bool:
    """Variables do, and accumulators and queues that have a shared name."""
    kind = operations.kind_made_by(node.type)
    return kind is Cell or bool(kind and node.attrs["shared_name"])


def _is_unservable(node: Node) -> bool:
    """Whether sessions mean to share state that a server cannot hold. Each can fill its own fixed table."""
    is_shared = bool(node.attrs.get("shared_name")) or node.type.startswith("Mutable")
    return is_shared and "shared_name" in node.attrs and not node.type.startswith("HashTable")


class ClusterPlacement(Placement):
    """All computing is done in this process. A device's job and task say only where state lives."""

    def __init__(self, target: str, config: Any, store: Store) -> None:
        for field in ("cluster_def", "isolate_session_state"):
            if config is not None and field in (given.name for given, _ in config.ListFields()):
                raise errors.UnimplementedError.of(f"evergraph's servers do not support ConfigProto.{field}.")
        self._address, self._store = target.removeprefix("grpc://"), store
        self._settings = Settings.from_environment()
        self._service = SERVICES.get(target)
        self._epoch = self._service and self._service.container.epoch
        if config is None and self._service:
            config = self._service.definition.default_session_config
        self._filters = [DeviceSpec.from_string(name) for name in (config.device_filters if config else ())]
        super().__init__(config)

    @classmethod
    def reset(cls, target: str, containers: Sequence[str], config: Any) -> None:
        store = Store()
        try:
            placement = cls(target, config, store)
            for task in placement._visible_tasks():
                placement._peer(placement._addresses[task]).reset(containers)
        finally:
            store.close()

    def _peer(self, address: str) -> Peer:
        # The store hangs up when the session closes.
        return self._store.get((Peer, address), lambda: Peer(address, self._settings, self._store))

    @functools.cached_property
    def _definition(self) -> Any:
        return self._service.definition if self._service else self._peer(self._address).welcome().server

    @functools.cached_property
    def _own_task(self) -> Task:
        return self._definition.job_name, self._definition.task_index

    @functools.cached_property
    def _addresses(self) -> dict[Task, str]:
        """The session's own task comes first, as a device that leaves the task open prefers it."""
        jobs = self._definition.cluster.job
        listed = {(job.name, index): job.tasks[index] for job in jobs for index in sorted(job.tasks)}
        return {self._own_task: "", **listed} | {self._own_task: self._address}

    def _matching(self, spec: DeviceSpec) -> list[Task]:
        tasks = () if spec.replica else self._addresses
        return [
            (job, index) for job, index in tasks if spec.job in (None, job) and spec.task in (None, index)
        ]

    def _visible_tasks(self) -> list[Task]:
        allowed = {self._own_task}.union(*map(self._matching, self._filters or [DeviceSpec()]))
        return [task for task in self._addresses if task in allowed]

    def _is_here(self, spec: DeviceSpec) -> bool:
        return bool(self._matching(spec))

    def _find(self, op: Operation) -> torch.device:
        # Another task may have devices that this one lacks.
        return self.default_device if self._task_of(op.device) != self._own_task else super()._find(op)

    def _task_of(self, device: str) -> Task:
        return next(iter(self._matching(DeviceSpec.from_string(device))), self._own_task)

    def _peer_of(self, op: Operation) -> Peer | None:
        """The task that `op` is placed on, unless that is the session's own and in this process."""
        task = self._task_of(op.device)
        return None if self._service and task == self._own_task else self._peer(self._addresses[task])

    def devices(self) -> list[DeviceAttributes]:
        own, *others = (task_name(*task) for task in self._visible_tasks())
        here = [device._replace(name=device.name.replace(LOCAL_TASK, own)) for device in super().devices()]
        return here + [DeviceAttributes(f"{task}/device:CPU:0", "CPU") for task in others]

    def connect(self, program: Program) -> None:
        handles: dict[Node, RemoteHandle] = {}
        for node in program.nodes():
            if _outlives_sessions(node):
                self._named(node.op)
                if peer := self._peer_of(node.op):
                    handles[node] = RemoteHandle(node.op, peer)
                node.kernel = self._handle_kernel(node, handles.get(node))
            elif _is_unservable(node) and self._task_of(node.op.device) != self._own_task:
                message = (
                    f"'{node.op.name}' ({node.type}) is placed on {node.op.device}, but a server holds only "
                    "variables, accumulators and queues. Place it on this task."
                )
                raise errors.UnimplementedError(None, node.op, message)
        if self._service and (roots := [slot.node for slot in program.fetches] + program.targets):
            kernel = Kernel(self._check_epoch, (), (), (), ())
            program.targets.append(Node("_CheckEpoch", roots[0].op, {}, kernel=kernel, turn=-1))
        if handles:
            Lowering(handles, self._peer_of).apply(program)
            batch_calls(program)

    def _handle_kernel(self, node: Node, remote: RemoteHandle | None) -> Kernel:
        if remote is None:
            assert self._service
            return bind(node, KernelContext(node.op, self._service.container))
        form = Form.CELL if node.outputs[0].dtype._is_ref_dtype else Form.OBJECT
        return Kernel(lambda: remote, (), (form,), (), (None,))

    def _check_epoch(self) -> None:
        if self._service and self._service.container.epoch != self._epoch:
            raise self._service.container.forgotten()
