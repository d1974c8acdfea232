"""Where a session's ops run when its target is a task of a cluster."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import torch
from tensorboard.compat.proto.config_pb2 import ConfigProto

from evergraph import errors
from evergraph.distribute.servers import operations
from evergraph.distribute.servers.batching import batch_calls
from evergraph.distribute.servers.calls import RemoteHandle
from evergraph.distribute.servers.claims import this_process
from evergraph.distribute.servers.lowering import Lowering
from evergraph.distribute.servers.peer import Peer
from evergraph.distribute.servers.service import SERVICES
from evergraph.distribute.servers.settings import Settings
from evergraph.distribute.servers.tasks import Task, Tasks, task_name
from evergraph.graph import DeviceSpec, Operation
from evergraph.ops.core import Cell, Effect, KernelContext
from evergraph.ops.core.binding import Kernel, bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.runtime.devices import LOCAL_TASK, DeviceAttributes, Placement
from evergraph.runtime.program import Node, Program


def _outlives_sessions(node: Node) -> bool:
    """Variables do, and accumulators and queues that have a shared name."""
    kind = operations.kind_made_by(node.type)
    return kind is Cell or bool(kind and node.attrs["shared_name"])


def _may_be_copied(op_type: str) -> bool:
    """Whether each process can have its own: a fixed table, an event file, or a batch's parked parts."""
    return op_type.startswith(("HashTable", "SummaryWriter")) or op_type.endswith("TensorsMap")


class ClusterPlacement(Placement):
    """All computing is done in this process. A device's job and task say only where state lives."""

    is_local = False

    def __init__(self, target: str, config: Any, store: Store) -> None:
        if not target.startswith("grpc://"):
            raise errors.NotFoundError.of(
                f"No session factory registered for the target {target!r}. "
                "Give '' for this process, or 'grpc://host:port' for a tf.train.Server."
            )
        for field in ("cluster_def", "isolate_session_state"):
            if config is not None and field in (given.name for given, _ in config.ListFields()):
                raise errors.UnimplementedError.of(f"evergraph's servers do not support ConfigProto.{field}.")
        self._address, self._store = target.removeprefix("grpc://"), store
        self._settings = Settings.from_environment()
        self._service = SERVICES.get(target)
        self._epoch = self._service and self._service.container.epoch
        self._config = config
        self._configure(self._service.definition.default_session_config if self._service else ConfigProto())
        store.find_home = functools.cache(self._home_of)

    def _configure(self, servers_config: Any) -> None:
        """What the target was started with overrides what the session asks for."""
        config = ConfigProto()
        for layer in self._config or ConfigProto(), servers_config:
            config.MergeFrom(layer)
        config.device_count["CPU"] = servers_config.device_count.get("CPU", 1)
        # Except for the timeout, which only a server in this process supplies, and only as a default.
        config.operation_timeout_in_ms = getattr(self._config, "operation_timeout_in_ms", 0) or (
            servers_config.operation_timeout_in_ms if self._service else 0
        )
        self._filters = config.device_filters
        super().__init__(config)

    @classmethod
    def reset(cls, target: str, containers: Sequence[str], config: Any) -> None:
        store = Store()
        try:
            placement = cls(target, config, store)
            for address in placement._tasks.addresses.values():
                placement._peer(address).reset(containers)
        finally:
            store.close()

    @classmethod
    def devices_at(cls, target: str, config: ConfigProto | None) -> list[DeviceAttributes]:
        with contextlib.closing(Store()) as store:
            placement = cls(target, config, store)
            placement.prepare()
            return placement.all_devices()

    def _peer(self, address: str) -> Peer:
        # The store hangs up when the session closes.
        return self._store.get((Peer, address), lambda: Peer(address, self._settings, self._store))

    @functools.cached_property
    def _tasks(self) -> Tasks:
        if self._service:
            return Tasks(self._service.definition, self._address, self._filters)
        definition = self._peer(self._address).welcome().server
        self._configure(definition.default_session_config)
        return Tasks(definition, self._address, self._filters)

    def _is_here(self, spec: DeviceSpec) -> bool:
        return bool(self._tasks.matching(spec))

    def _find(self, op: Operation) -> torch.device:
        if not self._is_here(DeviceSpec.from_string(op.device)):
            # Not even soft placement may keep here what the program means to share.
            tasks = ", ".join(task_name(*task) for task in self._tasks.addresses)
            message = (
                f"Cannot assign a device for operation {op.name}: it was explicitly assigned to {op.device} "
                f"at {op.origin}, but the available devices are on [ {tasks} ]."
            )
            raise errors.InvalidArgumentError(None, op, message)
        # Another task may have devices that this one lacks.
        return super()._find(op) if self._tasks.may_be_own(op) else self.default_device

    def _peer_at(self, task: Task) -> Peer | None:
        """None for the session's target, if that is in this process."""
        return None if self._service and task == self._tasks.own else self._peer(self._tasks.addresses[task])

    def _peer_of(self, op: Operation) -> Peer | None:
        return self._peer_at(self._tasks.of(op))

    def _home_of(self, op: Operation) -> Store | None:
        """For a resource that sessions share, and that is no variable, accumulator or queue."""
        if not (op.attrs.get("shared_name") or op.attrs.get("use_node_name_sharing")):
            return None
        # A staging area always has a name. Workers that leave its task open each take back what they put.
        stays = _may_be_copied(op.type) or (
            op.type.startswith(("Stage", "Unstage")) and self._tasks.may_be_own(op)
        )
        task, name = self._tasks.own if stays else self._tasks.of(op), op.attrs["shared_name"] or op.name
        keeper = self._peer_at(task) or (self._service and self._service.container)
        assert keeper
        claim = keeper.claim(op.attrs.get("container", ""), name, this_process())
        if claim.owner != this_process() and not _may_be_copied(op.type):
            message = (
                f"Another process has used '{name}' ({op.type}) on {task_name(*task)}, but between processes "
                "a server holds only variables, accumulators and queues. Place one on each worker's own "
                "task, or forget the earlier one with Session.reset."
            )
            raise errors.UnimplementedError(None, op, message)
        return claim.home()

    def devices(self) -> list[DeviceAttributes]:
        own = task_name(*self._tasks.own)
        return [device._replace(name=device.name.replace(LOCAL_TASK, own)) for device in super().devices()]

    def all_devices(self) -> list[DeviceAttributes]:
        found = self.devices() if self._service else []
        # The target's come first.
        for task in sorted(self._tasks.addresses, key=lambda task: task != self._tasks.own):
            for name in peer.device_names() if (peer := self._peer_at(task)) else ():
                kind = DeviceSpec.from_string(name).device_type or ""
                found.append(DeviceAttributes(task_name(*task) + name, kind))
        return found

    def connect(self, program: Program) -> None:
        self._tasks  # noqa: B018  # The target's config comes with them, and the plan needs it.
        handles: dict[Node, RemoteHandle] = {}
        for node in program.nodes():
            if _outlives_sessions(node):
                self._named(node.op)
                if peer := self._peer_of(node.op):
                    handles[node] = RemoteHandle(node.op, peer)
                node.kernel = self._handle_kernel(node, handles.get(node))
        if self._service and (roots := [slot.node for slot in program.fetches] + program.targets):
            kernel = Kernel(self._check_epoch, (), (), (), ())
            program.targets.append(
                Node("_CheckEpoch", roots[0].op, {}, effects=Effect.CHECKS, kernel=kernel, turn=-1)
            )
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
