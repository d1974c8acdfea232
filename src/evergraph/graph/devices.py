"""Device names: parsing, printing and merging them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

_FIELDS = ("job", "replica", "task", "device_type", "device_index")


class DeviceSpec:
    """A device name in parts. A part that is None is left open."""

    def __init__(
        self,
        job: str | None = None,
        replica: int | str | None = None,
        task: int | str | None = None,
        device_type: str | None = None,
        device_index: int | str | None = None,
    ) -> None:
        self.job = None if job is None else str(job)
        self.replica = None if replica is None else int(replica)
        self.task = None if task is None else int(task)
        self.device_type = device_type.upper() if device_type in ("cpu", "gpu") else device_type
        self.device_index = None if device_index is None else int(device_index)

    @classmethod
    def from_string(cls, spec: str) -> DeviceSpec:
        """Parse a name such as `/job:ps/task:0/device:GPU:1` or `/cpu:0`."""
        parts: dict[str, Any] = {}
        for piece in filter(None, spec.split("/")):
            match piece.split(":"):
                case ["job" | "replica" | "task" as field, value]:
                    parts[field] = value
                    continue
                case ["device", kind, index]:
                    pass
                case [kind, *rest] if kind.upper() in ("CPU", "GPU") and len(rest) <= 1:
                    kind, index = kind.upper(), rest[0] if rest else "*"
                case _:
                    raise ValueError(f"Unknown attribute: {piece.split(':')[0]!r} in {spec!r}")
            if "device_type" in parts:
                raise ValueError(f"Cannot specify multiple device types: {spec}")
            parts.update(device_type=kind, device_index=None if index == "*" else index)
        return cls(**parts)

    def parse_from_string(self, spec: str) -> DeviceSpec:
        """Replace every part with those of `spec`, in place."""
        vars(self).update(vars(self.from_string(spec)))
        return self

    def to_string(self) -> str:
        """The canonical name."""
        labelled = {"job": self.job, "replica": self.replica, "task": self.task}
        name = "".join(f"/{key}:{value}" for key, value in labelled.items() if value is not None)
        if self.device_type is None:
            return name
        index = "*" if self.device_index is None else self.device_index
        return f"{name}/device:{self.device_type}:{index}"

    def replace(self, **kwargs: Any) -> DeviceSpec:
        """A copy with some parts changed."""
        return type(self)(**(self._parts() | kwargs))

    def make_merged_spec(self, dev: DeviceSpec) -> DeviceSpec:
        """A copy in which the parts that `dev` sets win."""
        return self.replace(**{key: part for key, part in dev._parts().items() if part is not None})

    def merge_from(self, dev: DeviceSpec) -> None:
        """Take over the parts that `dev` sets, in place."""
        vars(self).update(vars(self.make_merged_spec(dev)))

    def _parts(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in _FIELDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeviceSpec) and self.to_string() == other.to_string()

    def __hash__(self) -> int:
        return hash(self.to_string())

    def __repr__(self) -> str:
        return f"DeviceSpec.from_string({self.to_string()!r})"


@functools.lru_cache(maxsize=1024)
def merge_devices(outer: str, inner: str) -> str:
    """The canonical name in which `inner` wins and `outer` fills in what it leaves open."""
    return DeviceSpec.from_string(outer).make_merged_spec(DeviceSpec.from_string(inner)).to_string()


def canonical_device(device: str | DeviceSpec | None) -> str:
    """A device's full spelling: `/cpu:0` becomes `/device:CPU:0`."""
    if isinstance(device, DeviceSpec):
        return device.to_string()
    return merge_devices("", device or "")


def check_valid(spec: str) -> None:
    """Raise ValueError unless `spec` is a device name."""
    DeviceSpec.from_string(spec)


def is_device_spec(obj: object) -> bool:
    return isinstance(obj, DeviceSpec)


def merge_device(spec: str | DeviceSpec | None) -> Callable[[Any], DeviceSpec]:
    """A device function that fills in, from `spec`, what an op's own device leaves open."""
    outer = canonical_device(spec)
    return lambda node_def: DeviceSpec.from_string(merge_devices(outer, node_def.device or ""))
