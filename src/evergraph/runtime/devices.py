"""The devices that a session has, and the check that the graph's ops can be placed on them."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from evergraph import errors
from evergraph.graph import DeviceSpec, Operation

_LOCAL = "/job:localhost/replica:0/task:0"


class DeviceAttributes(NamedTuple):
    name: str
    device_type: str
    memory_limit_bytes: int = 1 << 28
    incarnation: int = 0


class Placement:
    """All of a session's devices are the one CPU under several names."""

    def __init__(self, config: Any) -> None:
        self._soft = config is not None and config.allow_soft_placement
        self._cpu_count = 1 if config is None else config.device_count.get("CPU", 1)
        self._accepted = {""}

    def devices(self) -> list[DeviceAttributes]:
        return [DeviceAttributes(f"{_LOCAL}/device:CPU:{index}", "CPU") for index in range(self._cpu_count)]

    def check(self, operations: Iterable[Operation]) -> None:
        for op in () if self._soft else operations:
            if op.device not in self._accepted:
                self._check_one(op)
                self._accepted.add(op.device)

    def _check_one(self, op: Operation) -> None:
        spec = DeviceSpec.from_string(op.device)
        if spec.job in (None, "localhost") and not spec.replica and not spec.task:
            if spec.device_type in (None, "CPU") and (spec.device_index or 0) < self._cpu_count:
                return
            if spec.device_type == "GPU" and not spec.device_index:
                warnings.warn("Ops that are placed on /gpu:0 run on the CPU.", stacklevel=1)
                return
        available = ", ".join(device.name for device in self.devices())
        raise errors.InvalidArgumentError(
            None,
            op,
            f"Cannot assign a device for operation {op.name}: it was explicitly assigned to {op.device} at "
            f"{op.origin}, but the available devices are [ {available} ]. "
            "ConfigProto(allow_soft_placement=True) lets it run on one of those.",
        )


class LocalDevice(NamedTuple):
    """A device as `device_lib` describes it, which is without its job and task."""

    name: str
    device_type: str
    memory_limit: int
    incarnation: int = 0
    physical_device_desc: str = ""


def list_local_devices(session_config: Any = None) -> list[LocalDevice]:
    """The devices that a session with this `ConfigProto` would have."""
    return [
        LocalDevice(device.name.removeprefix(_LOCAL), device.device_type, device.memory_limit_bytes)
        for device in Placement(session_config).devices()
    ]
