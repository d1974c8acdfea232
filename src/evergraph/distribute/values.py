"""Values with one part on each device, and moving between them and nests of their parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    DeviceSpec,
    Operators,
    control_dependencies,
    convert_to_tensor,
    device,
    is_tensor,
    nest,
    register_tensor_conversion_function,
)
from evergraph.graph.devices import merge_devices
from evergraph.graph.replicas import current_stance

Devices = tuple[str, ...]
HOST = "/replica:0/task:0/device:CPU:0"


def full_device_name(name: str | DeviceSpec) -> str:
    return merge_devices(HOST, name.to_string() if isinstance(name, DeviceSpec) else name)


class DistributedValues:
    """One value for each of a process's replicas."""

    def __init__(self, devices: Devices, values: Sequence[Any]) -> None:
        self.devices, self.values = devices, tuple(values)

    @property
    def primary(self) -> Any:
        return self.values[0]

    @property
    def is_tensor_like(self) -> bool:
        return all(map(is_tensor, self.values))

    def get(self, device: str | None = None) -> Any:
        """The part on `device`, by default that of the current replica."""
        if device is None:
            index = current_stance().copy_index
            return self._across_replicas() if index is None else self.values[index]
        if full_device_name(device) not in self.devices:
            raise ValueError(f"Device {device} not found in {self.devices}.")
        return self.values[self.devices.index(full_device_name(device))]

    def _across_replicas(self) -> Any:
        raise NotImplementedError(
            "Per-replica values have no single value here. Use strategy.reduce or experimental_local_results."
        )

    def _listed(self, describe: Any) -> str:
        rows = (
            f"  {i} {name}: {describe(part)}" for i, (name, part) in enumerate(zip(self.devices, self.values))
        )
        return type(self).__name__ + ":{\n" + ",\n".join(rows) + "\n}"

    def __repr__(self) -> str:
        return self._listed(repr)

    def __str__(self) -> str:
        return self._listed(str)


class PerReplica(DistributedValues):
    """Values that differ between the replicas."""


class Mirrored(DistributedValues, Operators):
    """Values that are equal on all replicas, so that any one can stand for them."""

    def _across_replicas(self) -> Any:
        return self.primary

    def _operand(self) -> Any:
        return convert_to_tensor(self.get())

    def _as_graph_element(self) -> Any:
        return self.get()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'Mirrored' object has no attribute '{name}'")
        return getattr(self.get(), name)


register_tensor_conversion_function(
    Mirrored, lambda value, dtype=None, name=None, as_ref=False: convert_to_tensor(value.get(), dtype, name)
)


def container_of(value: Any) -> Any:
    """The distributed variable of which `value` is a copy, or else `value`."""
    container = getattr(value, "_distributed_container", None)
    return value if container is None else container


def local_results(value: Any) -> tuple[Any, ...]:
    return value.values if isinstance(value, DistributedValues) else (value,)


def select(index: int, structure: Any) -> Any:
    """`structure` as one replica sees it. Variables stay whole, since they choose their copy at each use."""

    def part(value: Any) -> Any:
        return value.values[index] if isinstance(value, PerReplica | Mirrored) else value

    # Rebuilding would copy lists that the caller means to share.
    is_plain = all(part(leaf) is leaf for leaf in nest.flatten(structure))
    return structure if is_plain else nest.map_structure(part, structure)


def regroup(devices: Devices, structures: Sequence[Any], kind: type[DistributedValues] = PerReplica) -> Any:
    """One nest of distributed values from each replica's nest. What all replicas share stays as it is."""
    if all(structure is structures[0] for structure in structures):
        return structures[0]

    def joined(*parts: Any) -> Any:
        if all(part is parts[0] for part in parts):
            return parts[0]
        whole = container_of(parts[0])
        return whole if all(container_of(part) is whole for part in parts) else kind(devices, parts)

    return nest.map_structure(joined, *structures)


def tied(devices: Devices, results: Sequence[Any]) -> Any:
    """The results of an update on each device, such that running any one of them runs all."""

    def tie(*parts: Any) -> Any:
        if parts[0] is None:
            return None
        everything = ops.group(parts)
        if not all(map(is_tensor, parts)):
            return everything
        with control_dependencies([everything]):
            return Mirrored(devices, [copied_to(name, part) for name, part in zip(devices, parts)])

    return nest.map_structure(tie, *results)


def copied_to(destination: str, value: Any) -> Any:
    with device(destination):
        if hasattr(value, "dense_shape") and hasattr(value, "indices"):
            return nest.map_structure(ops.identity, value, expand_composites=True)
        return ops.identity(value)
